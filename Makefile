FILE ?= examples/hello.yaml
PREFIX ?= $(HOME)/.local
MVN = JAVA_HOME="$$(infra/scripts/java-home)" ./mvnw --batch-mode --no-transfer-progress
CHECKED = target/checked

ifeq ($(OS),Windows_NT)
$(error Conclave's sandboxes need Linux. On Windows, start it with 'docker compose up': see docs/operations/compose.md)
endif

# With MODULE=gateway, only that module's tests run; TEST=ProxyTest narrows them further.
ifdef MODULE
TEST ?= dev/conclave/$(notdir $(wildcard $(MODULE)/src/test/java/dev/conclave/*))/**/*Test
SCOPE = --projects $(MODULE) --also-make -Dtest='$(TEST)' -Dsurefire.failIfNoSpecifiedTests=false
endif

.PHONY: run build dist install uninstall check test test-all chaos lint hooks bench format schemas clean

run:
	@infra/scripts/setup run
	@$(MAKE) --no-print-directory build
	@bin/conclave run "$(FILE)"

build:
	@infra/scripts/setup build
	@echo "conclave: building" >&2
	@$(MVN) --quiet package -Dmaven.test.skip=true --projects standalone --also-make

# The package gets start-up caches of its own, so the checkout needs none.
dist:
	@$(MAKE) --no-print-directory build STARTUP_CACHES=no
	@infra/scripts/package archive target/dist

install:
	@$(MAKE) --no-print-directory build STARTUP_CACHES=no
	@infra/scripts/package install "$(DESTDIR)$(PREFIX)"

uninstall:
	@infra/scripts/package uninstall "$(DESTDIR)$(PREFIX)"

# The linters, and every test that needs no server. Error Prone sees only what is compiled, and Maven skips what is up
# to date. So the classes that a plain build has made since the last check are removed first. It packages, as 'build'
# and 'test' do, because Maven compiles a module anew whenever its class path changes between jars and folders.
check: lint
	$(MVN) --quiet spotless:check
	@mkdir -p target && { test -e $(CHECKED) || touch -d @0 $(CHECKED); }
	@find . -path './*/target/*classes/*.class' -newer $(CHECKED) -delete
	STARTUP_CACHES=no $(MVN) --threads 2 -Plint,no-servers package -DexcludedGroups=slow,server
	@touch $(CHECKED)

test:
	@infra/scripts/setup test
ifndef MODULE
	infra/scripts/lint
	$(MVN) --quiet clean spotless:check
endif
	infra/scripts/with-engine env $(MVN) --threads 2 -Plint,coverage verify $(SCOPE)
ifndef MODULE
	infra/scripts/check-coverage
	@mkdir -p target && touch $(CHECKED)
endif

# Decides the moments of faults, and the order of the acceptance tests. SEED=123 repeats a run.
SEED := $(shell shuf -i 1-999999 -n 1)
WITH_SLOW_TIER = CONCLAVE_CHAOS=$(SEED) infra/scripts/with-engine env $(MVN) --threads 2 verify \
	-DexcludedGroups= -Dorder.seed=$(SEED) -Dacceptance.jvms=2

# All of 'make test', and the slow tier with the chaos tests. MODULE and TEST narrow it in the same way.
test-all: lint
	@infra/scripts/setup test-all
	$(WITH_SLOW_TIER) -Plint $(SCOPE)

CHAOS_TESTS = CrashMatrixTest,SeveralNodesTest,StandaloneCrashTest,RestoreTest,ComposeRestoreTest,RandomKillsTest
ifdef KILLS
CHAOS_TESTS = RandomKillsTest -Dkills=$(KILLS)
endif

# Every row of the crash matrix, at random moments, and the slow restores. TEST narrows it.
# KILLS=300 only kills random services, that many times.
chaos:
	@infra/scripts/setup chaos
	$(WITH_SLOW_TIER) --projects acceptance --also-make \
		-Dtest=$(or $(TEST),$(CHAOS_TESTS)) -Dsurefire.failIfNoSpecifiedTests=false

lint:
	@infra/scripts/setup lint
	infra/scripts/lint

# Has git run the quick checks before each commit in this checkout.
hooks:
	@infra/scripts/setup lint
	git config core.hooksPath infra/hooks

# ROWS=warm,cold runs only those; docs/operations/performance.md lists them. VOTING, PATCHES and CASCADES name scored data.
bench:
	@infra/scripts/setup bench
	@$(MAKE) --no-print-directory build
	@ROWS="$(ROWS)" VOTING="$(VOTING)" $(if $(PATCHES),PATCHES="$(abspath $(PATCHES))") \
		$(if $(CASCADES),CASCADES="$(abspath $(CASCADES))") infra/scripts/bench

format:
	$(MVN) --quiet spotless:apply
	@infra/scripts/setup lint
	. infra/scripts/common.sh && "$$TOOLS/python-tools/bin/ruff" format --quiet --no-cache --exclude '*.md' .

# Adds each changed schema to schemas/released, under the next id.
schemas:
	$(MVN) --quiet test --projects schemas -Dtest=ReleasedSchemasTest -Dschemas.release=true

clean:
	$(MVN) --quiet clean
