# `make site`. The pages and their order come from pages.py.
site_name: Arm NN's profiling protocol
docs_dir: assets
site_dir: ../../build/site
hooks: [pages.py]
strict: true
validation:
  links: {not_found: warn, anchors: warn, absolute_links: warn, unrecognized_links: warn}
  nav: {not_found: warn}
not_in_nav: "*"

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, navigation.top, content.code.copy, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra_css: [site.css]
extra:
  generator: false
  polyfills: [scripts/iframe-worker.js]  # A page from a file can't start a worker for the search.

plugins:
  - offline
  - search

markdown_extensions:
  - sane_lists
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - {name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format ""}
