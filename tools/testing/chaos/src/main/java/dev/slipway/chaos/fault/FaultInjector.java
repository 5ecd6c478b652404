package dev.slipway.chaos.fault;

import static dev.slipway.chaos.site.ChaosSite.Target.MANAGEMENT_API;
import static dev.slipway.chaos.site.ChaosSite.Target.POSTGRES;
import static java.util.stream.Collectors.groupingBy;

import dev.slipway.chaos.evidence.TopicRecorder;
import dev.slipway.chaos.evidence.UserJournal;
import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.ProcessPauser;
import dev.slipway.chaos.site.ReplicaGroup;
import dev.slipway.chaos.site.TcpProxy;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.chaos.workload.DatabaseFailover;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.ProcessId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Injects faults. The site's supervisor restarts whatever is killed. */
public record FaultInjector(ChaosSite site, TopicRecorder recorder, UserJournal journal) {
  private static final int RECORDS_REPLAYED = 300;
  private static final Duration SLOW_BOOT_PERIOD = Duration.ofSeconds(55);

  /**
   * Returns once the fault has lasted its time, whether the site has recovered or not.
   *
   * @return what was hit; empty if the target was already down
   */
  public Optional<String> inject(ChaosFault fault) {
    return switch (fault.kind()) {
      case KILL_INSTANCE -> kill(fault, busierInstance(fault));
      case KILL_BOTH_INSTANCES -> kill(fault, fault.service(), instances(fault.service()));
      case PAUSE_BRIEFLY, PAUSE_PAST_SESSION -> pause(fault, busierInstance(fault));
      case RESTART_KAFKA -> kill(fault, "kafka");
      case PAUSE_KAFKA -> pause(fault, "kafka");
      case RESTART_POSTGRES -> kill(fault, "postgres");
      case RESTART_PROMETHEUS -> kill(fault, "prometheus");
      case RESTART_MANAGEMENT_API ->
          kill(fault, "kube-apiserver", site.managementApiServer().stream().toList());
      case RESTART_WORKLOAD_API ->
          kill(fault, "kube-apiserver", site.workloadApiServer().stream().toList());
      case CUT_POSTGRES_CABLE -> damage(fault, POSTGRES, TcpProxy::cut);
      case STALL_POSTGRES_CABLE -> damage(fault, POSTGRES, TcpProxy::stall);
      case CUT_MANAGEMENT_CABLE -> damage(fault, MANAGEMENT_API, TcpProxy::cut);
      case STALL_MANAGEMENT_CABLE -> damage(fault, MANAGEMENT_API, TcpProxy::stall);
      case REPLAY_RECORDS -> replay(fault);
      case EMPTY_TOPICS -> lose(fault, site.broker()::deleteRecords);
      case DELETE_TOPICS -> lose(fault, site.broker()::deleteTopics);
      case START_ON_STALE_TOPICS -> startOnStaleTopics(fault);
      case OLDER_DATABASE -> {
        new DatabaseFailover(site, journal).loseCommitsOf(fault.lasts());
        yield Optional.of("postgres");
      }
      case SLOW_BOOTS -> slowBoots(fault);
    };
  }

  private Optional<String> kill(ChaosFault fault, String name) {
    return kill(fault, name, site.process(name).stream().toList());
  }

  private Optional<String> kill(ChaosFault fault, String name, List<ProcessId> victims) {
    if (victims.isEmpty()) {
      return Optional.empty();
    }
    victims.forEach(ProcessId::kill);
    Waiting.pause(fault.lasts());
    return Optional.of(name);
  }

  private Optional<String> pause(ChaosFault fault, String name) {
    Optional<ProcessId> victim = site.process(name);
    victim.ifPresent(
        process -> ProcessPauser.whilePaused(List.of(process), () -> Waiting.pause(fault.lasts())));
    return victim.map(process -> name);
  }

  private Optional<String> damage(
      ChaosFault fault, ChaosSite.Target target, Consumer<TcpProxy> damage) {
    TcpProxy proxy = site.proxy(fault.side(), target);
    damage.accept(proxy);
    try {
      Waiting.pause(fault.lasts());
    } finally {
      proxy.restore();
    }
    return Optional.of(fault.side().process("side"));
  }

  /** Overlaps the next faults, because it only has an effect when a host boots. */
  private Optional<String> slowBoots(ChaosFault fault) {
    site.simulator("PUT", "/delays", "{\"bootSeconds\": " + fault.lasts().toSeconds() + "}");
    // The site may be gone by then, which is no failure.
    var unused =
        CompletableFuture.runAsync(
            () -> site.simulator("PUT", "/delays", "{}"),
            CompletableFuture.delayedExecutor(SLOW_BOOT_PERIOD.toSeconds(), TimeUnit.SECONDS));
    return Optional.of("all hosts");
  }

  private Optional<String> replay(ChaosFault fault) {
    recorder.catchUp();
    List<TopicRecord> records = new ArrayList<>(recorder.records());
    Collections.shuffle(records, new Random(fault.seed()));
    List<TopicRecord> chosen = records.stream().limit(RECORDS_REPLAYED).toList();
    send(chosen);
    Waiting.pause(fault.lasts());
    return Optional.of(chosen.size() + " records");
  }

  private Optional<String> lose(ChaosFault fault, Consumer<List<String>> loss) {
    recorder.catchUp();
    Eventually.run("the loss of the topics", () -> loss.accept(TopicRecorder.TOPICS));
    Waiting.pause(fault.lasts());
    return Optional.of("all topics");
  }

  private Optional<String> startOnStaleTopics(ChaosFault fault) {
    String service = fault.service().equals("gateway") ? "reconciler" : fault.service();
    recorder.catchUp();
    Random random = new Random(fault.seed());
    List<TopicRecord> oneForEachKey =
        recorder.records().stream()
            .filter(record -> TopicRecorder.COMPACTED.contains(record.topic()))
            .collect(groupingBy(record -> List.of(record.topic(), record.key())))
            .values()
            .stream()
            .map(history -> history.get(random.nextInt(history.size())))
            .toList();
    ProcessPauser.whilePaused(
        instances("gateway"),
        () -> {
          Eventually.run(
              "the loss of the topics", () -> site.broker().deleteRecords(TopicRecorder.COMPACTED));
          send(oneForEachKey);
          kill(fault, service, instances(service));
        });
    return Optional.of(service);
  }

  private void send(List<TopicRecord> records) {
    Eventually.run("Kafka to take old records", () -> site.broker().send(records));
  }

  private List<ProcessId> instances(String service) {
    return Stream.of(ReplicaGroup.values())
        .flatMap(side -> site.process(side.process(service)).stream())
        .toList();
  }

  /**
   * All of a cluster's work is in one shard, and a fault in the idle instance would test little.
   */
  private String busierInstance(ChaosFault fault) {
    String first = ReplicaGroup.FIRST.process(fault.service());
    String second = ReplicaGroup.SECOND.process(fault.service());
    double leadBefore = runs(first) - runs(second);
    Waiting.pause(Duration.ofSeconds(1));
    double gain = runs(first) - runs(second) - leadBefore;
    double lead = gain != 0 ? gain : leadBefore;
    return lead > 0 ? first : lead < 0 ? second : fault.side().process(fault.service());
  }

  private double runs(String process) {
    try {
      return site.ask(process, "/q/metrics")
          .lines()
          .filter(line -> line.startsWith("slipway_runs_seconds_count"))
          .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
          .sum();
    } catch (RuntimeException down) {
      return 0;
    }
  }
}
