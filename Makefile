FILE ?= examples/hello.yaml
MVN = JAVA_HOME="$$(infra/scripts/java-home)" ./mvnw --batch-mode --no-transfer-progress
SCRIPTS = .ci/run $(shell grep -rlE '^\#!.*sh$$|^\# shellcheck' bin infra worker/src/build 2>/dev/null)

# With MODULE=gateway, only that module's tests run; TEST=ProxyTest narrows them further.
ifdef MODULE
TEST ?= dev/conclave/$(notdir $(wildcard $(MODULE)/src/test/java/dev/conclave/*))/**/*Test
SCOPE = --projects $(MODULE) --also-make -Dtest='$(TEST)' -Dsurefire.failIfNoSpecifiedTests=false
endif

.PHONY: run build test bench format schemas clean

run:
	@infra/scripts/setup run
	@$(MAKE) --no-print-directory build
	@bin/conclave run "$(FILE)"

build:
	@infra/scripts/setup build
	@echo "conclave: building" >&2
	@$(MVN) --quiet package -Dmaven.test.skip=true --projects standalone --also-make

test:
	@infra/scripts/setup test
ifndef MODULE
	shellcheck $(SCRIPTS)
	sha256sum --check --quiet infra/released-migrations.sha256
	$(MVN) --quiet clean spotless:check
endif
	infra/scripts/with-engine env $(MVN) -Plint,coverage verify $(SCOPE)
ifndef MODULE
	infra/scripts/check-coverage
endif

# VOTING names a folder of scored answers; docs/synthesis.md has their form.
bench: build
ifdef VOTING
	"$$(infra/scripts/java-home)/bin/java" --class-path 'standalone/target/product/lib/*' \
		synthesis-service/src/test/java/dev/conclave/synthesis/VotingBenchmark.java "$(VOTING)"
else
	@echo "conclave: voting is not scored; name its data with VOTING=FOLDER" >&2
endif
	_JAVA_OPTIONS=-XX:TieredStopAtLevel=4 $(MVN) --quiet test --projects audit-service,gateway --also-make \
		-Dtest=ScaleBenchmark,OverheadBenchmark -Dsurefire.failIfNoSpecifiedTests=false

format:
	$(MVN) --quiet spotless:apply

# Adds each changed schema to schemas/released, under the next id.
schemas:
	$(MVN) --quiet test --projects schemas -Dtest=ReleasedSchemasTest -Dschemas.release=true

clean:
	$(MVN) --quiet clean
