# Man pages, in plain roff, and completion for bash.

dist_man_MANS = man/mortise.1 man/mortise-site.5 man/sched-mortise.5 \
	man/mortise-policy.7 man/mortise.3 man/mortise_builder.3 \
	man/mortise_graph.3 man/mortise_jobspec.3 man/mortise_matcher.3 \
	man/mortise_placement.3 man/mortise_queue.3

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = completions/mortise

# Each function in a page's NAME gets a link to it, for "man mortise_match".
functions_of_page = sed -n '/^\.SH NAME/,/^\\-/p' | grep -o 'mortise_[a-z0-9_]*'

.PHONY: install-man-links uninstall-man-links
install-data-local: install-man-links
uninstall-local: uninstall-man-links

install-man-links:
	$(MKDIR_P) "$(DESTDIR)$(mandir)/man3"
	umask 022 && for page in $(srcdir)/man/*.3; do \
		for name in $$(<$$page $(functions_of_page)); do \
			echo ".so man3/$${page##*/}" \
				>"$(DESTDIR)$(mandir)/man3/$$name.3" || exit; \
		done; \
	done

uninstall-man-links:
	for name in $$(cat $(srcdir)/man/*.3 | $(functions_of_page)); do \
		rm -f "$(DESTDIR)$(mandir)/man3/$$name.3"; \
	done
