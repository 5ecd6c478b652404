package dev.slipway.pools.probe;

import static dev.slipway.pools.probe.ProbedServers.LOOPBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.pools.SpecFragments;
import dev.slipway.pools.probe.ProbeVerdict.Health;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PoolProbesTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String QUICK =
      "checkIntervalSec: 1, healthyThreshold: 1, unhealthyThreshold: 1, ";
  private static final ProbeTarget MEMBER = new ProbeTarget(LOOPBACK, Instant.EPOCH);

  private final ProbedServers servers = new ProbedServers();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final PoolProbes probes = new PoolProbes(meters);
  private final Logger log = Logger.getLogger(PoolProbes.class.getName());
  private final AtomicInteger wakes = new AtomicInteger();
  private final AtomicInteger status = new AtomicInteger(200);
  private final List<String> paths = new CopyOnWriteArrayList<>();
  private final int port =
      servers.web(
          ProbedServers.options("http"),
          request -> {
            paths.add(request.path());
            request.response().setStatusCode(status.get()).end();
          });

  @AfterEach
  void stop() {
    log.setFilter(null);
    probes.close();
    servers.close();
  }

  @Test
  void wakesThePoolAtEachChangeOfVerdictAndLogsItIfAsked() {
    List<String> lines = new CopyOnWriteArrayList<>();
    log.setFilter(line -> lines.add(String.format(line.getMessage(), line.getParameters())));
    String logged = QUICK + "enableLogging: true, http: {portName: admin}";
    String quiet = QUICK + "http: {portName: admin}";

    watch("logged", logged, MEMBER);
    watch("quiet", quiet, MEMBER);
    await().atMost(PATIENCE).until(() -> wakes.get() >= 2);
    awaitHealth("logged", logged, Health.HEALTHY);
    status.set(503);
    awaitHealth("logged", logged, Health.UNHEALTHY);

    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(lines)
                    .allMatch(line -> line.startsWith("logged: "))
                    .contains(
                        "logged: general-1 at 127.0.0.1:%s was HEALTHY and is UNHEALTHY; the http probe fails: it answers with status 503"
                            .formatted(port)));
    assertThat(meters.counter("slipway.probes", "outcome", "failed").count()).isPositive();
  }

  @Test
  void aVerdictOutlivesNewThresholdsButNotARebootOrAnotherQuestion() {
    String serving = "http: {portSpecification: USE_SERVING_PORT}";
    String slower = "checkIntervalSec: 60, healthyThreshold: 10, ";
    for (String pool : List.of("rebooted", "changed")) {
      watch(pool, QUICK + serving, MEMBER);
    }
    for (String pool : List.of("rebooted", "changed")) {
      awaitHealth(pool, QUICK + serving, Health.HEALTHY);
      assertThat(watch(pool, slower + serving, MEMBER)).isEqualTo(ProbeVerdict.HEALTHY);
    }

    assertThat(watch("rebooted", slower + serving, new ProbeTarget(LOOPBACK, Instant.now())))
        .isEqualTo(ProbeVerdict.PENDING);
    assertThat(watch("changed", slower + "tcp: {portName: http}", MEMBER))
        .isEqualTo(ProbeVerdict.PENDING);
  }

  @Test
  void stopsProbingWhatIsNoLongerWatched() {
    String stays = QUICK + "http: {portName: http, requestPath: /stays}";
    String goes = QUICK + "http: {portName: http, requestPath: /goes}";
    watch("stays", stays, MEMBER);
    watch("forgotten", goes, MEMBER);
    watch("emptied", goes, MEMBER);

    probes.forget("forgotten");
    probes.watch(
        "emptied", SpecFragments.healthCheck(goes), Map.of("http", port), Map.of(), () -> {});

    await().atMost(PATIENCE).until(() -> paths.stream().filter("/stays"::equals).count() >= 3);
    // Each may have been probed once before it was dropped.
    assertThat(paths.stream().filter("/goes"::equals)).hasSizeLessThanOrEqualTo(2);
  }

  @Test
  void saysWhyAMemberCannotBeProbed() {
    assertThat(watch("named", "tcp: {portName: http}", new ProbeTarget("localhost", null)))
        .isEqualTo(new ProbeVerdict(Health.UNKNOWN, "it cannot be probed: it has no IP address"));
    assertThat(
            probes.watch(
                "shared",
                SpecFragments.healthCheck("tcp: {portName: admin}"),
                Map.of(),
                Map.of("general-1", MEMBER),
                () -> {}))
        .containsEntry(
            "general-1",
            new ProbeVerdict(Health.UNKNOWN, "it cannot be probed: namedPorts has no port admin"));
  }

  private void awaitHealth(String pool, String check, Health health) {
    await().atMost(PATIENCE).until(() -> watch(pool, check, MEMBER).health() == health);
  }

  private ProbeVerdict watch(String pool, String check, ProbeTarget target) {
    return probes
        .watch(
            pool,
            SpecFragments.healthCheck(check),
            Map.of("http", port, "admin", port),
            Map.of("general-1", target),
            wakes::incrementAndGet)
        .get("general-1");
  }
}
