MVN := mvn --batch-mode --no-transfer-progress

.PHONY: test format

test:
	$(MVN) spotless:check verify

format:
	$(MVN) --quiet spotless:apply
