package dev.slipway.chaos;

import dev.slipway.chaos.check.Promise;
import dev.slipway.chaos.evidence.TopicRecorder;
import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.chaos.evidence.UserJournal;
import dev.slipway.chaos.fault.ChaosFault;
import dev.slipway.chaos.fault.FaultInjector;
import dev.slipway.chaos.fault.FaultSequence;
import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.workload.ChaosWorkload;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs one seed on a new site. The seed fixes the faults and their order, but not their timing. */
public final class ChaosTrial {
  private final long seed;
  private final ChaosSite site;
  private final Consumer<String> progress;
  private final FaultSequence sequence;
  private final TopicRecorder recorder;
  private final UserJournal journal = new UserJournal();
  private final List<ChaosFault.Kind> injected = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();

  private ChaosTrial(long seed, ChaosSite site, Consumer<String> progress) {
    this.seed = seed;
    this.site = site;
    this.progress = progress;
    this.sequence = new FaultSequence(seed);
    this.recorder = new TopicRecorder(site.broker());
  }

  /** The folder of a trial that has not passed is kept, with its logs. */
  public static TrialResult run(Path product, long seed, int faults, Consumer<String> output)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("slipway-chaos-");
    Consumer<String> progress =
        line -> output.accept(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + line);
    progress.accept("Seed " + seed + " in " + folder);
    TrialResult verdict;
    try (ChaosSite site = new ChaosSite(product, folder)) {
      site.up();
      verdict = new ChaosTrial(seed, site, progress).execute(faults);
    }
    if (verdict.passed()) {
      PrivateFiles.delete(folder);
    }
    return verdict;
  }

  private TrialResult execute(int faults) throws InterruptedException {
    try (ChaosWorkload workload = new ChaosWorkload(site, journal)) {
      Instant faultsEnded = Instant.now();
      try {
        workload.begin();
        injectUntil(faults / 4);
        workload.startRounds();
        progress.accept("The cluster is up");
        injectUntil(faults);
        faultsEnded = Instant.now();
        failures.addAll(workload.finish());
        if (failures.isEmpty()) {
          new ConvergenceCheck(site, journal).await();
        }
      } catch (IllegalStateException stuck) {
        failures.add(String.valueOf(stuck.getMessage()));
      }
      Duration settledIn = Duration.between(faultsEnded, Instant.now());
      progress.accept("Checking");
      TrialEvidence evidence = TrialEvidence.gather(site, journal, recorder);
      for (Promise promise : Promise.values()) {
        promise.breaches(evidence).forEach(breach -> failures.add(promise + ": " + breach));
      }
      if (!failures.isEmpty()) {
        PrivateFiles.write(site.folder().resolve("records.jsonl"), recorder.asLines());
      }
      List<Promise> caught = failures.isEmpty() ? plantsCaught(evidence) : List.of();
      return new TrialResult(seed, injected, workload.rounds(), settledIn, failures, caught);
    }
  }

  /** A fault whose target is already down does not count. */
  private void injectUntil(int count) {
    FaultInjector injector = new FaultInjector(site, recorder, journal);
    while (injected.size() < count) {
      ChaosFault fault = sequence.next();
      injector
          .inject(fault)
          .ifPresent(
              victim -> {
                injected.add(fault.kind());
                progress.accept(
                    "Fault %d is over: %s, %s, %d s"
                        .formatted(
                            injected.size(), fault.kind(), victim, fault.lasts().toSeconds()));
              });
    }
  }

  private List<Promise> plantsCaught(TrialEvidence clean) {
    PlantedViolations plants = new PlantedViolations(site, clean);
    Map<Promise, List<String>> expected = new EnumMap<>(Promise.class);
    Stream.of(Promise.values()).forEach(promise -> expected.put(promise, plants.plant(promise)));
    TrialEvidence tainted = TrialEvidence.gather(site, journal, recorder);
    return expected.entrySet().stream()
        .filter(
            plant ->
                plant.getValue().stream()
                    .allMatch(String.join("\n", plant.getKey().breaches(tainted))::contains))
        .map(Map.Entry::getKey)
        .toList();
  }
}
