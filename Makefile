SHELL := bash
MVN := mvn --batch-mode --no-transfer-progress
VERSION := $(shell sed -n 's:^  <version>\(.*\)</version>:\1:p' pom.xml)

# The name, size and time of every source, so that a deleted file counts as a change too.
SOURCES_NOW = find pom.xml .mvn shared-model libs services tools -name target -prune -o -type f \
  -printf '%p %s %T@\n' | LC_ALL=C sort | cksum
SOURCES_BUILT := target/slipway/.sources

# Of Maven's output, a line for each module, and all from the first error on.
PROGRESS = sed -un -e '/^\[\(ERROR\|FATAL\)/,$$p' -e 's/^\[INFO\] Building \(slipway[a-z-]*\) .*\(\[.*\]\)$$/  \2 \1/p'

# What takes minutes runs in `make test-system`, and all else in `make test`.
LONG_TESTS := ChaosTest ClusterLifeTest ComposeTest CrashTest FleetLifeTest FluxImportTest HostsAndBackupsTest \
  ImagesTest ManualTest PoolLifeTest RealMetal3Test ServerSafetyTest SplitTest StaticNetworkTest StoredFolderTest \
  TakeoverTest TalosVersionsTest
comma := ,

.PHONY: build test test-system reference format dist images clean demo bench chaos fixtures

## target/slipway/bin/slipway, without the tests
build:
	@set -e -o pipefail; sources=$$($(SOURCES_NOW)); \
	if [ "$$sources" != "$$(cat $(SOURCES_BUILT) 2>/dev/null)" ]; then \
	  echo "Building target/slipway. A first build downloads its libraries, and takes a few minutes."; \
	  $(MVN) --threads 2 --projects tools/dist --also-make -Dmaven.test.skip=true package 2>&1 | $(PROGRESS); \
	  echo "$$sources" >$(SOURCES_BUILT); \
	fi

## The format check, the linters, every module's tests and the main job; with MODULE=path, all
## tests of that module alone, or with ONLY=Class one class
ifndef MODULE
test:
	$(MVN) --threads 2 spotless:check verify -Dsurefire.failIfNoSpecifiedTests=false \
	  -Dtest='*Test$(foreach class,$(LONG_TESTS),$(comma)!$(class))'
else
# Maven builds what the module needs in the same run, and is told the module's tests by name.
MODULE_PATH := $(patsubst ./%,%,$(patsubst %/,%,$(MODULE)))
MODULE_TESTS = $(shell find $(MODULE_PATH)/src/test/java -name '$(or $(ONLY),*Test).java' -printf '%P,' 2>/dev/null)
NEEDS_PRODUCT := $(filter tools/dist tools/testing/compatibility tools/testing/system-tests,$(MODULE_PATH))
test:
	@[ -n "$(MODULE_TESTS)" ] || { echo "MODULE=$(MODULE) has no $(or $(ONLY),tests) in src/test/java." >&2; exit 2; }
	@$(MVN) --projects $(MODULE_PATH) --also-make -Dtest='$(MODULE_TESTS)' \
	  -Dsurefire.failIfNoSpecifiedTests=false $(if $(NEEDS_PRODUCT),verify,test)
endif

## The long system tests, the short chaos trial and the stored releases; SKIP='Class …' leaves some out
test-system:
	$(MVN) --threads 2 verify -Dsurefire.failIfNoSpecifiedTests=false -Dtest='$(addsuffix $(comma),$(filter-out $(SKIP),$(LONG_TESTS)))'

## The benchmarks; ONLY=name runs one, and SET='name=value …' changes their sizes
bench: build
	@$(MVN) --quiet --projects tools/testing/bench --also-make -Dmaven.test.skip=true -Dquarkus.build.skip package
	@java -jar tools/testing/bench/target/slipway-bench.jar $(ONLY) $(SET)

## A site under faults for each of SEEDS, with a check of every promise
SEEDS := 1 2 3 4 5 6 7 8 9 10
FAULTS := 20
chaos: build
	@$(MVN) --quiet --projects tools/testing/chaos --also-make -Dmaven.test.skip=true package
	@java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar tools/testing/chaos/target/slipway-chaos.jar target/slipway $(FAULTS) $(SEEDS)

## Records tools/testing/compatibility/releases/VERSION, which every later version is held to
fixtures:
	@$(MVN) --quiet --threads 2 --projects tools/testing/compatibility --also-make -Dmaven.test.skip=true package
	@java -jar tools/testing/compatibility/target/slipway-compatibility.jar . $(VERSION:-SNAPSHOT=)

## Writes the generated pages of docs/reference, which `make test` compares with the code
reference:
	@$(MVN) --quiet --threads 2 --projects tools/testing/reference --also-make -Dtest=ReferenceTest \
	  -Dsurefire.failIfNoSpecifiedTests=false -Dreference.write=true test

format:
	$(MVN) --quiet spotless:apply

## target/slipway-VERSION.tar.gz
dist: build
	tools/dist/assemble --complete target/dist/slipway-$(VERSION)
	tar --create --gzip --file target/slipway-$(VERSION).tar.gz --directory target/dist \
	  --owner=0 --group=0 --numeric-owner --exclude=classes.jsa slipway-$(VERSION)
	rm -rf target/dist

## An image for each service; TO=docker, registry or tar says where they go, and BASE may be docker://IMAGE or tar://FILE
TO := docker
REPOSITORY := slipway
TAG := $(VERSION)
BASE := eclipse-temurin:25-jre-noble
images: build
	@$(MVN) --quiet --projects tools/images --also-make -Dmaven.test.skip=true package
	@java -jar tools/images/target/slipway-images.jar '$(TO)' '$(REPOSITORY)' '$(TAG)' '$(BASE)'

clean:
	$(MVN) --quiet clean

demo: build
	@docs/examples/demo.sh
