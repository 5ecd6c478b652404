package dev.slipway.cli.printer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.ObjectReport.ObjectHealth;
import dev.slipway.model.preview.ObjectReport.PodState;
import dev.slipway.model.preview.ObjectReport.RecentEvent;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ObjectsPrinterTest {
  private static final Instant NOW = Instant.EPOCH.plusSeconds(9);

  @Test
  void listsWhatIsUnhealthyWithItsPodsAndEvents() {
    RecentEvent event = new RecentEvent(true, "BackOff", "backing\noff", 3, Instant.EPOCH);
    PodState pod =
        new PodState(
            "web-a", HealthState.DEGRADED, "Error", 0, 1, 2, "n1", NOW, "crash", List.of(event));
    ApplyRef web = ApplyRef.of("Deployment", "shop/web");
    ObjectReport report =
        new ObjectReport(
            List.of(
                new ObjectHealth(
                    web, HealthState.DEGRADED, "crash", List.of(pod), 2, List.of(), null),
                new ObjectHealth(web, HealthState.HEALTHY, null, List.of(), 0, List.of(), null)),
            0,
            null);

    assertThat(ObjectsPrinter.lines(report, NOW))
        .containsExactly(
            "",
            "Unhealthy objects:",
            "  Deployment shop/web: Degraded: crash",
            "    Pod web-a: Error, 0/1 ready, 2 restarts, on n1",
            "      Warning BackOff, 9s ago, 3 times: backing off",
            "    and 2 more Pods");
  }

  @Test
  void aFaultIsNotTakenForHealth() {
    assertThat(ObjectsPrinter.lines(ObjectReport.ofFault("silence"), NOW))
        .contains("Objects: not known: silence");
  }
}
