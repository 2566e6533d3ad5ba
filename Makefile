# Each command first installs the pinned environment into .venv, if it is missing or out of date.

PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
GRADER := .venv/.grader-installed
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
NOTEBOOKS ?= $(wildcard chapters/*.ipynb)
COURSE ?= my-course
TIMEOUT ?= 60

.PHONY: book slides test test-slow lint lab pdf refresh students assignments grade formgrader bench clean

# These run several processes at once, which extra BLAS threads would only slow down.
book slides test test-slow students: export OMP_NUM_THREADS = 1

# --all, because Sphinx cannot tell that a page is stale when only splinelib has changed.
book: $(INSTALLED)
	rm -rf _build/html _build/singlehtml
	$(BIN)/jupyter-book build . --all --warningiserror --keep-going
	@echo "Open $(CURDIR)/_build/html/index.html"

# Every build ends with the slides. This one runs only the chapters that have changed.
slides: $(INSTALLED)
	$(BIN)/jupyter-book build . --warningiserror --keep-going
	@echo "Open $(CURDIR)/_build/html/slides/index.html"

# A notebook's cells share a kernel, so each file stays with one worker.
test: lint book
	$(PYTEST) --nbval -m "not slow"

# Some of these open the pages that `make book` or `make test` built.
test-slow: $(GRADER)
	$(PYTEST) -m slow tests

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python -m tools.node biome lint --error-on-warnings

# The reader works on copies, which git ignores and no command here replaces once they are saved.
lab: $(INSTALLED)
	$(BIN)/python -m tools.lab_copies my-notebooks
	$(BIN)/jupyter-lab my-notebooks

pdf: book
	$(BIN)/jupyter-book build . --builder singlehtml --warningiserror --keep-going
	$(BIN)/python -m tools.pdf _build/singlehtml _build/splines.pdf

refresh: $(INSTALLED)
	$(BIN)/python -m tools.refresh $(NOTEBOOKS)

students: $(INSTALLED)
	$(BIN)/python -m tools.student_copies _build/students

# These three keep an instructor's hand-outs and marks in COURSE, which `make clean` leaves alone.
assignments: $(GRADER)
	$(BIN)/python -m tools.marking assignments --course "$(COURSE)" --seed "$(SEED)"

grade: $(GRADER)
	$(BIN)/python -m tools.marking grade --course "$(COURSE)" --set "$(SET)" --inbox "$(FROM)" --timeout "$(TIMEOUT)"

formgrader: $(GRADER)
	$(BIN)/python -m tools.marking formgrader --course "$(COURSE)"

# A peer with no wheel for this platform is reported as failed, and the rest still run.
bench: $(INSTALLED)
	-$(BIN)/python -m pip install --editable ".[peers]"
	$(BIN)/python -m benchmarks

# The student copies stay, since someone may have worked in them.
clean:
	rm -rf $(filter-out _build/students%,$(wildcard _build/* _build/.[!.]*))

# Matplotlib lists the fonts on first use and may say so, which would count as a notebook's output.
$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --requirement requirements.txt
	$(BIN)/python -c "import matplotlib.font_manager"
	touch $@

# Apart from the rest, since nbgrader adds menus to JupyterLab that a reader has no use for.
$(GRADER): $(INSTALLED) requirements-grading.txt
	$(BIN)/python -m pip install --requirement requirements-grading.txt
	touch $@
