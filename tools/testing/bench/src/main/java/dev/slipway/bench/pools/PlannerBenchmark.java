package dev.slipway.bench.pools;

import static java.util.Objects.requireNonNull;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.yaml.Documents;
import dev.slipway.pools.plan.DesiredPool;
import dev.slipway.pools.plan.MemberList;
import dev.slipway.pools.plan.MemberObservation;
import dev.slipway.pools.plan.PlanInputs;
import dev.slipway.pools.plan.PoolHost;
import dev.slipway.pools.plan.PoolPlan;
import dev.slipway.pools.plan.PoolPlanner;
import dev.slipway.pools.plan.TemplateRevision;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How the planner's time grows from one pool to another of ten times the size. */
public final class PlannerBenchmark implements Benchmark {
  private static final int TARGET = 16;
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final String SPECS =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: MachinePool
      metadata: {name: pool}
      spec:
        clusterRef: edge
        instanceTemplate: any
        autoHealing: {initialDelaySec: 0}
        updatePolicy: {maxSurge: {percent: 5}, maxUnavailable: {percent: 5}}
      """;
  private static final MachinePoolSpec SPEC =
      (MachinePoolSpec)
          Validation.of(Documents.read(SPECS), Channel.forUsers("default", InputLimits.DEFAULT))
              .manifests()
              .get(0)
              .spec();

  /** What one plan is made from. */
  private record PlanInput(DesiredPool desired, MemberList memberList, PlanInputs inputs) {
    PoolPlan plan() {
      return PoolPlanner.plan(desired, memberList, inputs);
    }
  }

  @Override
  public String name() {
    return "planner";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) {
    int members = settings.number("members", 10_000);
    int runs = settings.number("plans", 100);
    int fewMembers = Math.max(1, members / 10);
    Map<String, PlanInput> small = inputs(fewMembers);
    inputs(members)
        .forEach(
            (name, large) -> {
              PlanInput base = requireNonNull(small.get(name));
              List<Duration> few = new ArrayList<>();
              List<Duration> many = new ArrayList<>();
              for (int run = 0; run < 2 * runs; run++) {
                few.add(time(base));
                many.add(time(large));
              }
              Duration ours = ResultTable.percentile(many.subList(runs, 2 * runs), 50);
              Duration tenth = ResultTable.percentile(few.subList(runs, 2 * runs), 50);
              double ratio = ResultTable.ratio(ours, tenth);
              table.row(
                  "Plan %s members: %s".formatted(members, name),
                  "%s, %s times as long"
                      .formatted(ResultTable.time(ours), ResultTable.rounded(ratio)),
                  "%s members: %s".formatted(fewMembers, ResultTable.time(tenth)),
                  "at most " + TARGET + " times",
                  ratio <= TARGET);
            });
    table.note(
        "Each time is the planning thread's CPU time: the median of %s plans, after as many to warm up."
            .formatted(runs));
  }

  private static Map<String, PlanInput> inputs(int size) {
    PlanInput empty =
        new PlanInput(
            desired(size, "v1"),
            MemberList.EMPTY,
            inputs(Map.of(), hosts(size + size / 10 + 3, true)));
    MemberList made = empty.plan().memberList();
    List<PoolHost> held = hosts(size, false);
    Map<String, MemberObservation> observations = new HashMap<>();
    PoolMembership.Standing done =
        new PoolMembership.Standing(
            PoolMembership.Orders.FIRST, HostPolicy.NONE, List.of(), 0, 0, false);
    for (int at = 0; at < size; at++) {
      observations.put(
          made.members().get(at).name(),
          new MemberObservation(
              false,
              done,
              true,
              MemberObservation.ProbeState.HEALTHY,
              held.get(at),
              MemberObservation.Blocker.NONE,
              ""));
    }
    PlanInputs running =
        inputs(
            observations,
            Stream.concat(held.stream(), hosts(size / 10 + 3, true).stream()).toList());
    MemberList memberList = PoolPlanner.plan(empty.desired(), made, running).memberList();
    Map<String, PlanInput> inputs = new LinkedHashMap<>();
    inputs.put("place them", empty);
    inputs.put("at rest", new PlanInput(empty.desired(), memberList, running));
    inputs.put("a new image", new PlanInput(desired(size, "v2"), memberList, running));
    inputs.put("shrink by half", new PlanInput(desired(size / 2, "v1"), memberList, running));
    return inputs;
  }

  private static DesiredPool desired(int size, String template) {
    PoolMembership.Pins pins =
        new PoolMembership.Pins(
            "v1.12.6",
            "v1.34.3",
            new Image(
                "http://images.example.com/a.raw",
                "abc",
                Image.ChecksumType.SHA256,
                Image.Format.RAW),
            null,
            List.of());
    TemplateRevision revision =
        TemplateRevision.of(
            template,
            new MachineTemplateSpec(
                new HostSelector(Map.of(), List.of(), 4, null, null),
                null,
                null,
                null,
                null,
                null,
                List.of(),
                null),
            new TemplateRevision.Base(
                pins, new TalosConfig(null, null, null, List.of(), List.of()), null),
            SPEC.allInstancesConfig(),
            Map.of());
    return new DesiredPool(
        "default", "pool", SPEC, size, List.of(new DesiredPool.Version("default", revision, null)));
  }

  private static PlanInputs inputs(
      Map<String, MemberObservation> observations, List<PoolHost> hosts) {
    return new PlanInputs(
        observations,
        hosts,
        name -> false,
        (from, to) -> Disruption.REPLACE,
        true,
        NOW,
        null,
        null);
  }

  private static List<PoolHost> hosts(int count, boolean free) {
    return IntStream.range(0, count)
        .mapToObj(
            number -> {
              String zone = "zone-" + number % 3;
              HostStatus status =
                  new HostStatus(
                      null,
                      zone,
                      8 + number % 57,
                      65_536,
                      true,
                      null,
                      List.of(),
                      List.of(),
                      null,
                      List.of(),
                      null,
                      null,
                      List.of());
              return new PoolHost(
                  new ObjectRef((free ? "free-" : "held-") + number, "default"),
                  zone,
                  Map.of(),
                  status,
                  free,
                  false);
            })
        .toList();
  }

  private static Duration time(PlanInput input) {
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    if (input.plan().memberList().size() != input.desired().size()) {
      throw new IllegalStateException("the plan does not give the pool its size");
    }
    return Duration.ofNanos(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start);
  }
}
