package dev.slipway.chaos;

import dev.slipway.chaos.check.Promise;
import dev.slipway.chaos.evidence.Evidence;
import dev.slipway.chaos.evidence.Tape;
import dev.slipway.chaos.fault.Deck;
import dev.slipway.chaos.fault.Fault;
import dev.slipway.chaos.fault.Saboteur;
import dev.slipway.chaos.site.Site;
import dev.slipway.chaos.work.Journal;
import dev.slipway.chaos.work.Workload;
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

/** One seed, on a site of its own. The seed fixes the faults, and not how they meet the work. */
public final class Trial {
  private final long seed;
  private final Site site;
  private final Consumer<String> progress;
  private final Deck deck;
  private final Tape tape;
  private final Journal journal = new Journal();
  private final List<Fault.Kind> struck = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();

  private Trial(long seed, Site site, Consumer<String> progress) {
    this.seed = seed;
    this.site = site;
    this.progress = progress;
    this.deck = new Deck(seed);
    this.tape = new Tape(site.broker());
  }

  /** The folder of a trial that has not passed is kept, with its logs. */
  public static Verdict run(Path product, long seed, int faults, Consumer<String> output)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("slipway-chaos-");
    Consumer<String> progress =
        line -> output.accept(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + line);
    progress.accept("Seed " + seed + " in " + folder);
    Verdict verdict;
    try (Site site = new Site(product, folder)) {
      site.up();
      verdict = new Trial(seed, site, progress).conduct(faults);
    }
    if (verdict.passed()) {
      PrivateFiles.delete(folder);
    }
    return verdict;
  }

  private Verdict conduct(int faults) throws InterruptedException {
    try (Workload workload = new Workload(site, journal)) {
      Instant calm = Instant.now();
      try {
        workload.begin();
        strikeUntil(faults / 4);
        workload.carryOn();
        progress.accept("The cluster is up");
        strikeUntil(faults);
        calm = Instant.now();
        failures.addAll(workload.finish());
        if (failures.isEmpty()) {
          new Convergence(site, journal).await();
        }
      } catch (IllegalStateException stuck) {
        failures.add(String.valueOf(stuck.getMessage()));
      }
      Duration settledIn = Duration.between(calm, Instant.now());
      progress.accept("Checking");
      Evidence evidence = Evidence.gather(site, journal, tape);
      for (Promise promise : Promise.values()) {
        promise.breaches(evidence).forEach(breach -> failures.add(promise + ": " + breach));
      }
      if (!failures.isEmpty()) {
        PrivateFiles.write(site.folder().resolve("records.jsonl"), tape.asLines());
      }
      List<Promise> caught = failures.isEmpty() ? plantsCaught(evidence) : List.of();
      return new Verdict(seed, struck, workload.rounds(), settledIn, failures, caught);
    }
  }

  /** A fault whose victim does not run is not counted, and another is dealt. */
  private void strikeUntil(int count) {
    Saboteur saboteur = new Saboteur(site, tape, journal);
    while (struck.size() < count) {
      Fault fault = deck.deal();
      saboteur
          .strike(fault)
          .ifPresent(
              victim -> {
                struck.add(fault.kind());
                progress.accept(
                    "Fault %d is over: %s, %s, %d s"
                        .formatted(struck.size(), fault.kind(), victim, fault.lasts().toSeconds()));
              });
    }
  }

  private List<Promise> plantsCaught(Evidence clean) {
    Plants plants = new Plants(site, clean);
    Map<Promise, List<String>> expected = new EnumMap<>(Promise.class);
    Stream.of(Promise.values()).forEach(promise -> expected.put(promise, plants.plant(promise)));
    Evidence tainted = Evidence.gather(site, journal, tape);
    return expected.entrySet().stream()
        .filter(
            plant ->
                plant.getValue().stream()
                    .allMatch(String.join("\n", plant.getKey().breaches(tainted))::contains))
        .map(Map.Entry::getKey)
        .toList();
  }
}
