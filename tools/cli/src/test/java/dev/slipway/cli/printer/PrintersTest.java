package dev.slipway.cli.printer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrintersTest {
  private static final Instant NOW = Samples.THEN.plusSeconds(90);

  @Test
  void aMachineRowNamesItsHostAndWhatItWaitsFor() {
    Resource machine =
        Samples.resource("Machine", "cp-1", "u", 1, Samples.waiting(1, "No answer from Talos"));
    ((ObjectNode) machine.spec()).put("clusterRef", "edge").put("role", "worker");
    ObjectNode details = machine.status().details();
    details.set("hostRef", Json.tree(new ObjectRef("host-1", "default")));
    details.set(
        "addresses",
        Json.tree(
            List.of(
                new Address(Address.HOSTNAME, "h"),
                new Address(Address.INTERNAL_IP, "127.0.0.9"))));
    ResourceColumns columns = new ResourceColumns(Kinds.MACHINE, ResourceColumns.Layout.PLAIN);

    assertThat(TextTable.of(List.of(columns.titles(), columns.row(machine, NOW))))
        .containsExactly(
            "NAME  READY  PHASE       CLUSTER  ROLE    HOST    ADDRESS    AGE    WAITING FOR",
            "cp-1  no     Connecting  edge     worker  host-1  127.0.0.9  1m30s  No answer from Talos");
  }

  @Test
  void everyKindFillsItsColumnsBeforeItsOwnerReports() {
    for (Kind<?, ?> kind : Kinds.ALL) {
      ResourceColumns columns =
          new ResourceColumns(kind, new ResourceColumns.Layout(true, true, true));
      Resource fresh = Samples.resource(kind.name(), "a", "u", 1, Samples.waiting(0, "Not seen"));
      assertThat(columns.row(fresh, NOW)).hasSameSizeAs(columns.titles()).doesNotContain("");
    }
  }

  @Test
  void aKindWithoutColumnsOfItsOwnGetsTheDefaultOnes() {
    ResourceColumns columns =
        new ResourceColumns(
            new Kind<>("Widget", "widgets", Kind.Author.USER, Spec.class, Void.class),
            ResourceColumns.Layout.PLAIN);

    assertThat(
            TextTable.of(
                List.of(
                    columns.titles(),
                    columns.row(widget("met", 1, Samples.ready(1)), NOW),
                    columns.row(widget("stuck", 1, Samples.waiting(1, "No answer")), NOW),
                    columns.row(widget("edited", 2, Samples.ready(1)), NOW),
                    columns.lastRow(widget("met", 1, Samples.ready(1)), "Gone", NOW))))
        .containsExactly(
            "NAME    READY  REASON     AGE",
            "met     yes    Reachable  1m30s",
            "stuck   no     NoAnswer   1m30s",
            "edited  no     Pending    1m30s",
            "met     -      Gone       1m30s");
  }

  private static Resource widget(String name, long generation, Status status) {
    return Samples.resource("Widget", name, "u", generation, status);
  }

  @Test
  void readinessOfAnEarlierGenerationIsNotShownAsReady() {
    assertThat(
            new ResourceColumns(Kinds.EXTERNAL_CLUSTER, ResourceColumns.Layout.PLAIN)
                .row(Samples.lab(2, Samples.ready(1)), NOW))
        .contains(
            "no", "Waiting for the service that owns this ExternalCluster to act on generation 2");
  }

  @Test
  void aResultShowsEveryItemAndCountsThem() {
    assertThat(ResultPrinter.lines(Samples.result("r"), NOW))
        .containsExactly(
            "2026-03-01T10:00:00Z (1m30s ago): generation 2, revision aaaaaaaaaaaa, trigger drift, took 250ms",
            "OUTCOME        KIND             NAME      DETAIL",
            "updated        Deployment.apps  shop/web",
            "pruned         ConfigMap        shop/old  was gone already",
            "failed         Service          shop/web  port taken (retryable)",
            "not attempted  Widget.acme.io   shop/w    unsupported-kind: no CRD",
            "1 applied (1 updated), 1 pruned, 1 not attempted, 1 failed");
  }

  @Test
  void aHeldPlanIsPrintedWholeWithWhatHoldsDataFirst() {
    List<String> items = IntStream.range(0, 231).mapToObj(i -> "Object/" + i).toList();

    assertThat(
            DescribePrinter.held(
                Kinds.APPLICATION.key("default", "shop"),
                HeldPlan.of("prune", items, "Object/99"::equals)))
        .hasSize(234)
        .containsSequence("  With data (1):", "    Object/99", "  Others (230):", "    Object/0");
  }

  @Test
  void aDescriptionSaysSinceWhenWhatToDoAndWhatIsHeld() {
    HeldPlan plan = new HeldPlan("d1", "prune 1 object", List.of("Namespace/shop"));

    assertThat(
            DescribePrinter.lines(
                Samples.lab(1, Samples.holding(plan)), List.of(Samples.result("r")), NOW))
        .containsSubsequence(
            "  Ready: False (NoAnswer) since 2026-03-01T10:00:00Z (1m30s ago)",
            "    Waiting for approval",
            "    Advice: Check the cable.",
            "Held for approval (digest d1): prune 1 object",
            "  Namespace/shop",
            "  To release it: slipway approve externalcluster lab -n default --digest d1",
            "    1 applied (1 updated), 1 pruned, 1 not attempted, 1 failed",
            "    failed         Service         shop/web  port taken (retryable)");
  }

  @Test
  void diagnosticsGetASectionOfTheirOwn() {
    Status status =
        new Status(
            1,
            "Failed",
            Samples.waiting(1, "Timed out").conditions(),
            null,
            List.of(),
            (ObjectNode)
                Json.tree(
                    Map.of(
                        "diagnostics",
                        List.of(
                            Map.of(
                                "step",
                                "Wait/cni",
                                "takenAt",
                                Samples.THEN,
                                "lines",
                                List.of("Likely cause: no Node", "Nodes: none"))))));

    assertThat(DescribePrinter.lines(Samples.lab(1, status), List.of(), NOW))
        .doesNotContain("Status:")
        .endsWith(
            "Diagnostics of Wait/cni, taken 2026-03-01T10:00:00Z (1m30s ago):",
            "  Likely cause: no Node",
            "  Nodes: none");
  }

  @ParameterizedTest
  @CsvSource({"-5,0s", "59,59s", "3725,1h2m", "200000,2d"})
  void longerSpansAreToldLessExactly(long seconds, String text) {
    assertThat(DisplayText.span(Duration.ofSeconds(seconds))).isEqualTo(text);
  }
}
