title: Splines
author: The splinelib authors

# The one setting for publishing: the repository's address on GitHub turns on the Binder and Colab
# buttons. See "Publish the book" in CONTRIBUTING.md.
repository:
  url: ""
  branch: main

exclude_patterns: [".*", assignments, build, my-course, node_modules, splinelib]

execute:
  execute_notebooks: force
  run_in_temp: true  # as for a reader who downloads a notebook into any folder
  timeout: 180
  stderr_output: warn
  show_tb: true

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  extra_footer: "Text under CC BY 4.0, code under the MIT licence."

latex:
  use_jupyterbook_latex: false

sphinx:
  local_extensions:
    tools.book: .
  recursive_update: true
  config:
    # In full, to leave out Jupyter Book's sphinx_thebe, which puts its scripts on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_exercise
      - sphinx_proof
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - sphinx.ext.autosummary
      - sphinx.ext.napoleon
      - tools.book
      - tools.in_page
      - tools.source_pages
    include_patterns: ["chapters/*"]
    project: Splines
    language: en
    html_show_copyright: false
    html_domain_indices: false
    html_use_index: false
    html_context:
      default_mode: auto  # follow the reader's light or dark setting
    html_theme_options:
      navbar_persistent: []  # or the phone menu does not open, and search shows twice
      use_fullscreen_button: false
      back_to_top_button: false  # it floats over the figures' controls

    myst_heading_anchors: 3
    myst_dmath_double_inline: true
    # MathJax 4, which Sphinx sets up as it did version 3. Without its menu and explorer, a formula
    # is no Tab stop; screen readers get MathML.
    mathjax_path: mathjax/startup.js
    mathjax3_config:
      loader:
        load: [input/tex, output/chtml, a11y/assistive-mml]
        paths: {fonts: "[mathjax]/../@mathjax"}
      output:
        displayAlign: left  # centring pads a numbered equation too wide for a phone
        displayOverflow: linebreak
        scale: 0.92
      tex:
        macros:  # a thin space stands within a product, which is no place to break a line
          ",": '\mmlToken{mspace}[width="0.167em",linebreak="nobreak"]{}'
    copybutton_prompt_text: '\$ |>>> |\.\.\. '  # where there are prompts, copy only what follows them
    copybutton_prompt_is_regexp: true
    numfig_format:
      figure: "Figure %s."
    proof_minimal_theme: true
    bibtex_bibfiles: [chapters/references.bib]
    bibtex_default_style: plain
    bibtex_cite_id: "{key}"

    autodoc_typehints: none  # the docstrings give the types in words
    autosummary_generate: false
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    default_role: literal
    toc_object_entries_show_parents: hide

    # Live figures are shown by their own HTML, so no page needs the ipywidgets scripts.
    nb_ipywidgets_js: {}
    nb_mime_priority_overrides: [["*", "application/vnd.jupyter.widget-view+json", null]]
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
