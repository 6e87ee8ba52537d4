PYTHON ?= python3
VENV ?= .venv
RUN := $(VENV)/bin/python
TRAIN := $(RUN) -m morph.train -m
READY := $(VENV)/.installed
PEER := benchmarks/.peer
EDICT ?= /usr/share/edict/edict
UNIDIC ?= /usr/share/mecab/dic/unidic/lex_3_1.csv

DEFAULT_SWEEP := seed=0,1,2,3,4 ablation=full,minus_4_2
ARGS ?=
STUDY ?=
PARTITION ?=
ACCOUNT ?=
GPUS ?= 1
TIME ?= 240
WIDTH ?= 16
NAMED = $(if $(STUDY),"study='$(STUDY)'")
SLURM = hydra/launcher=slurm hydra.launcher.timeout_min=$(TIME) hydra.launcher.array_parallelism=$(WIDTH) \
	$(if $(PARTITION),"hydra.launcher.partition='$(PARTITION)'") $(if $(ACCOUNT),"hydra.launcher.account='$(ACCOUNT)'") \
	$(if $(filter 0,$(GPUS)),device=cpu,device=gpu hydra.launcher.gres=gpu:$(GPUS))
TEN_SEEDS := "seed=range(10)"
COMPARISON := ablation=full,minus_4_2,regular_only $(TEN_SEEDS)
ON_PAPERS = "data.path='$(or $(PAPERS),$(error name the file of the papers' verbs: PAPERS=FILE))'"
FILES = $(foreach file,$(2),"$(or $($(1)),$(error name the shared task's folder: $(1)=DIR))/$(file)")
COMMA := ,
ON_LANGUAGES = data=sigmorphon data.path=$(subst " ","$(COMMA)",$(call FILES,TASK2023,$(1)))
EXPERIMENTS := controls doses placebo scripts remedies best

.DELETE_ON_ERROR:
.PHONY: help install study replicate $(EXPERIMENTS) gpu slurm slurm-paper results report sync dashboard corpus extra-verbs benchmark benchmark-scaling test test-slow

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z$$].*## / {sub(/\$$\(EXPERIMENTS\)/, "$(EXPERIMENTS)"); printf "make %-12s %s\n", $$1, $$2}' Makefile

install: $(READY) ## Make .venv and install into it; the other targets do this themselves

$(READY): pyproject.toml constraints.txt
	test -x $(RUN) || $(PYTHON) -m venv $(VENV)
	$(RUN) -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

study: $(READY) ## Five seeds with and without Type 4-2, then the report. ARGS adds overrides, STUDY names it
	$(TRAIN) $(DEFAULT_SWEEP) $(NAMED) $(ARGS)

replicate: $(READY) ## Both models, eight conditions, five seeds
	$(TRAIN) experiment=replication $(NAMED) $(ARGS)

$(EXPERIMENTS): $(READY) ## The experiment of that name, over ten seeds
	$(TRAIN) experiment=$@ $(NAMED) $(ARGS)

gpu: $(READY) ## The sweep in ARGS, spread over this machine's GPUs
	$(TRAIN) device=gpu $(NAMED) $(or $(ARGS),$(DEFAULT_SWEEP))

slurm: $(READY) ## The sweep in ARGS on Slurm. PARTITION, ACCOUNT, GPUS (a job; 0 for none), TIME (minutes), WIDTH (jobs at once)
	$(TRAIN) $(SLURM) $(NAMED) $(or $(ARGS),$(DEFAULT_SWEEP))

slurm-paper: $(READY) ## The papers' comparison at their own recipe on Slurm, with the same variables. PAPERS is their verb file
	$(TRAIN) $(SLURM) $(ON_PAPERS) recipe=paper $(COMPARISON) $(NAMED) $(ARGS)

# Each line skips the runs that are finished, so this can be stopped and started at will.
results: $(READY) $(PEER)/.installed multirun/english.tsv multirun/german.tsv multirun/task2022.tsv ## Every run behind docs/results.md, then its tables; that page says what it needs
	$(TRAIN) study=papers $(ON_PAPERS) $(COMPARISON)
	$(TRAIN) study=papers $(ON_PAPERS) model=lst,lstm,rules $(TEN_SEEDS)
	PATH="$(abspath $(PEER))/bin:$$PATH" $(TRAIN) study=papers $(ON_PAPERS) model=yoyodyne $(TEN_SEEDS) --config-dir studies/yoyodyne
	$(TRAIN) study=causes $(ON_PAPERS) ablation=cross ablation.fewer=others,target,lookalikes,both $(TEN_SEEDS)
	$(TRAIN) study=best $(ON_PAPERS) experiment=best data.extra=morph/languages/japanese/corpus/verbs.tsv,embedded
	$(TRAIN) study=corpus experiment=scripts
	$(TRAIN) study=corpus model=lst seed=0,1,2
	$(TRAIN) study=plain data=table data.path=multirun/english.tsv,multirun/german.tsv model=pgt,lst
	$(TRAIN) study=paradigms $(call ON_LANGUAGES,bel deu eng fin heb jap nav sqi tur) remedy=none,best
	$(TRAIN) study=paradigms $(call ON_LANGUAGES,heb nav) recipe=large remedy=vote
	$(RUN) -m morph.score --manifest multirun/task2022.tsv --groups pattern --out multirun/task2022
	$(RUN) -m studies.results

multirun/task2022.tsv: | $(READY)
	$(RUN) -m studies.task2022 $(call FILES,TASK2022,.) > $@

multirun/english.tsv:
	awk -F '\t' -v OFS='\t' '$$2 == "V;PST" {print $$1, $$3, $$2}' $(call FILES,TASK2023,eng.trn eng.dev eng.tst) > $@

multirun/german.tsv:
	awk -F '\t' -v OFS='\t' '{print $$1, $$2, "N;PL"}' $(call FILES,TASK2022,part2/deu_600.train part2/deu.dev part2/deu.gold) > $@

report: $(READY) ## Build the report of STUDY from the runs that have finished
	$(RUN) -m morph.report "multirun/$(or $(STUDY),$(error name the study: STUDY=NAME))" $(ARGS)

sync: $(READY) ## Upload the offline W&B runs of STUDY, or of every study
	$(RUN) -m morph.sync multirun/$(if $(STUDY),"$(STUDY)",*/)

dashboard: $(READY) ## Save a W&B workspace for ENTITY
	$(RUN) -m morph.dashboard "$(or $(ENTITY),$(error name your W&B user or team: ENTITY=NAME))" $(ARGS)

corpus: $(READY) ## Rebuild the embedded verbs from EDICT (Debian's package edict)
	$(RUN) -m morph.languages.japanese.build_corpus $(EDICT) morph/languages/japanese/corpus/verbs.tsv

extra-verbs: $(READY) ## Rebuild the embedded verbs that are only trained on, from UniDic (Debian's package unidic-mecab)
	$(RUN) -m morph.languages.japanese.build_extra_verbs $(UNIDIC) morph/languages/japanese/corpus/extra_verbs.tsv

# yoyodyne lists torchvision and torchaudio without using them, so its real needs are named apart.
$(PEER)/.installed: benchmarks/peer-requirements.txt constraints.txt
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet --constraint constraints.txt --requirement benchmarks/peer-requirements.txt
	$(PEER)/bin/pip install --quiet --no-deps yoyodyne==0.5.27
	touch $@

benchmark: $(READY) $(PEER)/.installed ## Time morph and yoyodyne side by side; fails on a missed bar. FINNISH is the 2023 task's fin.trn
	$(RUN) -m benchmarks.versus $(if $(FINNISH),--finnish "$(FINNISH)") $(ARGS)

benchmark-scaling: $(READY) ## Time every command on a usual input and on one ten times its size
	$(RUN) -m benchmarks.scaling

test: $(READY) ## Lint, types and the quick tests
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy
	$(RUN) -m pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow"

test-slow: $(READY) $(PEER)/.installed ## Installs, browser, LaTeX, notebooks, real models and Slurm; needs the Debian packages in .ci/run
	$(RUN) -m pytest --quiet -m slow
