site_name: imbcore
strict: true
hooks: [docs/tools/hooks.py]
exclude_docs: tools/
validation:
  anchors: warn
  unrecognized_links: warn
theme:
  name: readthedocs
  highlightjs: false
nav:
  - README.md
  - Tutorials: [first-model.md, first-plugin.md]
  - How to: [churn-list.md, credit-model.md, stroke-study.md]
  - Guides: [choosing.md, leakage.md, files.md, python.md, model-files.md, from-imbalanced-learn.md]
  - Background: [architecture.md, benchmarks.md, CONTRIBUTING.md, CHANGELOG.md]
