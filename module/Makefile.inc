# What Flux loads. It uses only the public API and util/.

if HAVE_FLUX

dist_fluxmodprobe_DATA = module/modprobe.d/mortise.toml
dist_fluxcliplugin_DATA = module/cli/mortise_mem.py
dist_fluxcmd_SCRIPTS = module/cmd/flux-mortise-graph.py

fluxmod_LTLIBRARIES =

endif
