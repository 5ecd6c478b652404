package dev.slipway.simulator.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.simulator.support.PlainJson;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrafficGeneratorTest {
  private static final Instant START = Instant.EPOCH.plusSeconds(100);
  private static final String POD = "{namespace=\"shop\",pod=\"web-1\",node=\"n1\",";

  private final Path dir;
  private Instant now = START;
  private TrafficGenerator traffic;

  TrafficGeneratorTest(@TempDir Path dir) {
    this.dir = dir;
    this.traffic = open();
  }

  @Test
  void aRuleChangesOnlyWhatIsServedAfterItAndOutlivesARestart() throws IOException {
    now = START.plusSeconds(6);
    set("{'namespace': 'shop', 'workload': 'web', 'errorRate': 0.5}");
    traffic = open();

    assertThat(scrapeAt(10, pod("web:1")))
        .contains(POD + "code=\"500\"} 100\n", POD + "code=\"200\"} 400\n");
  }

  @Test
  void anEarlierRuleCoversANewPodOfItsImageOrLabelsAlone() throws IOException {
    set("{'image': 'web:2', 'requestsPerSecond': 0}");
    set("{'labels': {'image': 'web:3'}, 'errorRate': 1}");

    assertThat(scrapeAt(10, pod("web:1"))).contains(POD + "code=\"200\"} 500\n");
    assertThat(scrapeAt(10, pod("web:2"))).contains(POD + "code=\"200\"} 0\n");
    assertThat(scrapeAt(10, pod("web:3"))).contains(POD + "code=\"500\"} 500\n");
  }

  @Test
  void burstsKeepTheMeanAndLeaveMostScrapesWithNoError() throws IOException {
    set("{'workload': 'web', 'errorRate': 0.02, 'burstSeconds': 2, 'burstShare': 0.1}");

    List<String> failed =
        IntStream.rangeClosed(1, 100)
            .mapToObj(second -> scrapeAt(second, pod("web:1")))
            .flatMap(scrape -> scrape.lines().filter(line -> line.contains("code=\"500\"")))
            .distinct()
            .toList();

    assertThat(failed).hasSizeBetween(10, 15).last().asString().matches(".* (99|100)");
    assertThatThrownBy(() -> set("{'burstShare': 0}")).hasMessageContaining("burstShare must be");
  }

  @Test
  void tagsMakeAPodFailOrSlow() {
    assertThat(scrapeAt(10, pod("web:2-errors"))).contains(POD + "code=\"500\"} 100\n");
    assertThat(scrapeAt(10, pod("web:2-slow"))).contains(POD + "le=\"0.5\"} 0\n");
    assertThat(scrapeAt(10, pod("web:2"))).contains(POD + "le=\"0.5\"} 500\n");
  }

  @Test
  void aNodeFailsOnlyWhileItHasTheLabel() throws IOException {
    set("{'nodeLabels': {'os': 'bad'}, 'errorRate': 1}");

    scrapeAt(0, node("n1", "good"));
    assertThat(scrapeAt(2, node("n1", "good"))).doesNotContain("code=\"500\"");
    scrapeAt(4, node("n1", "bad"));
    assertThat(scrapeAt(6, node("n1", "good")))
        .contains("{node=\"n1\",code=\"500\"} 100\n", "{node=\"n1\",code=\"200\"} 200\n");
  }

  @Test
  void nodesDivideASharedLoad() throws IOException {
    set("{'cpu': 1.5, 'shared': true}");

    scrapeAt(0, node("n1", "good"), node("n2", "good"));
    assertThat(scrapeAt(4, node("n1", "good"), node("n2", "good")))
        .contains("node_cpu_seconds_total{node=\"n2\",cpu=\"1\",mode=\"idle\"} 1.0\n");
  }

  @Test
  void aGaugeIsSetReplacedAndEnded() {
    Map<String, String> labels = Map.of("queue", "a\"b");
    traffic.set(new GaugeSetting("depth", labels, null, 1.0));
    traffic.set(new GaugeSetting("depth", labels, null, 2.0));
    traffic.set(new GaugeSetting("heat", Map.of(), Map.of("os", "bad"), 3.0));

    assertThat(traffic.gauges()).contains("depth{queue=\"a\\\"b\"} 2.0\n").doesNotContain("heat");
    assertThat(scrapeAt(0, node("n1", "good"), node("n2", "bad")))
        .contains("heat{node=\"n2\"} 3.0\n")
        .containsOnlyOnce("heat{");
    traffic.set(new GaugeSetting("depth", labels, null, null));
    assertThat(traffic.gauges()).doesNotContain("depth");
  }

  @Test
  void refusesWhatCannotBeServed() {
    assertThatThrownBy(() -> set("{'workload': 'web', 'cpu': 1}"))
        .hasMessageContaining("cpu is for Nodes");
    assertThatThrownBy(() -> set("{'workload': 'web'}")).hasMessageContaining("is required");
    assertThatThrownBy(() -> new GaugeSetting("a b", Map.of(), null, 1.0))
        .hasMessageContaining("name");
  }

  private TrafficGenerator open() {
    InstantSource time = () -> now;
    return new TrafficGenerator(dir, time.withZone(ZoneOffset.UTC));
  }

  private void set(String rule) throws IOException {
    traffic.set(PlainJson.MAPPER.readValue(rule.replace('\'', '"'), TrafficRule.class));
  }

  private String scrapeAt(int second, TrafficSource... sources) {
    now = START.plusSeconds(second);
    return traffic.metrics("edge", List.of(sources));
  }

  private static TrafficSource.Node node(String name, String os) {
    return new TrafficSource.Node(name, "edge", name, Map.of("os", os), 2);
  }

  private static TrafficSource pod(String image) {
    return new TrafficSource.Pod(
        image, node("n1", "good"), "shop", "web-1", "web", image, Map.of("image", image), START);
  }
}
