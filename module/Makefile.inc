# What Flux loads. It uses only the public API and util/.

if HAVE_FLUX

fluxmod_LTLIBRARIES =

endif
