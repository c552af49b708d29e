PYTHON ?= python3
HRSC_ROOT ?= data/hrsc2016
MIXED_ROOT ?= data/mixed
SCENES ?= data/scenes
SUITE ?= 6k
BIN := .venv/bin
SMOKE := configs/pairseg/pairseg_r18_smoke.py

.PHONY: demo smoke test test-slow test-cuda test-upstream lint leaderboard bench bundle stack

# Detects ships with the shipped model, in IMAGE or else in a generated harbour. Needs no torch.
demo: .venv/installed
	@$(if $(IMAGE),,$(BIN)/python tools/generate_harbour.py work_dirs/demo/generated_harbour.jpg)
	$(BIN)/pairseg detect "$${IMAGE:-work_dirs/demo/generated_harbour.jpg}" --draw --out work_dirs/demo
	@ls work_dirs/demo/*.ships.jpg

# Trains and tests the paper's detector through mim, on generated harbours.
smoke: stack
	$(BIN)/mim train onedl-mmrotate $(SMOKE) --work-dir work_dirs/smoke
	$(BIN)/mim test onedl-mmrotate $(SMOKE) --checkpoint "$$(cat work_dirs/smoke/last_checkpoint)" \
		--work-dir work_dirs/smoke --show-dir work_dirs/smoke/pictures
	@ls work_dirs/smoke/pictures/*

test: stack
	$(BIN)/pytest

test-slow: stack
	$(BIN)/pytest -m slow

test-cuda: stack
	$(BIN)/pytest -m cuda

# The same tests on upstream OpenMMLab. Needs micromamba.
test-upstream: .venv-upstream/installed
	.venv-upstream/bin/pytest

lint: stack
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Runs SUITE, or goes on with it, and rewrites docs/leaderboard.md from the records.
leaderboard: stack
	$(BIN)/python benchmarks/suite.py $(SUITE)
	$(BIN)/python benchmarks/publish.py

# The figures of docs/speed.md. SCENES holds everett_20060731.jpg and dota_P0706.{jpg,txt}.
bench: stack
	$(BIN)/python benchmarks/commands.py "$(HRSC_ROOT)/test/images" "$(SCENES)"
	$(BIN)/python benchmarks/batches.py "$(HRSC_ROOT)/test/images" "$(SCENES)"
	$(BIN)/python benchmarks/accuracy.py "$(HRSC_ROOT)" test --scene
	$(BIN)/python benchmarks/training.py quad_thin_mixed
	$(BIN)/python benchmarks/peers.py "$(HRSC_ROOT)/test/images" --scene "$(SCENES)/everett_20060731.jpg"
	$(BIN)/python benchmarks/publish.py

# For a machine with no network. PACK holds further arguments of pack_offline.py.
bundle: stack
	$(BIN)/python tools/pack_offline.py work_dirs/bundle --hrsc2016 "$(HRSC_ROOT)" \
		$(if $(wildcard $(MIXED_ROOT)),--mixed "$(MIXED_ROOT)") $(PACK)

stack: .venv/stack

.venv/installed: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/stack: .venv/installed mmrotate_pairseg/stack/packages.py
	$(BIN)/pairseg setup
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv-upstream/installed: tools/install_upstream.sh pyproject.toml
	rm -rf .venv-upstream
	tools/install_upstream.sh $(CURDIR)/.venv-upstream
	touch $@
