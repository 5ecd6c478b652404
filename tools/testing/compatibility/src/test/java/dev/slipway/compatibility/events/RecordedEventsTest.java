package dev.slipway.compatibility.events;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.compatibility.Checkout;
import dev.slipway.compatibility.release.RecordedRelease;
import dev.slipway.compatibility.release.RemovedField;
import dev.slipway.model.event.EventTypes;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RecordedEventsTest {
  @ParameterizedTest
  @MethodSource("dev.slipway.compatibility.Checkout#releases")
  void readsEveryEventOfAReleaseWhole(RecordedRelease release) throws IOException {
    List<RecordedEvent> events = release.events();
    for (RemovedField field : release.removedFields()) {
      events.forEach(event -> field.removeFrom(event.value().path("data")));
    }

    assertThat(events).isNotEmpty();
    assertThat(events.stream().flatMap(event -> EventRoundTrip.losses(event).stream())).isEmpty();
  }

  /** To a reader, a field that it has dropped is one that it never knew. */
  @ParameterizedTest
  @CsvSource({
    "dev.slipway.desired.v1, Cluster, /data/spec",
    "dev.slipway.desired.v1, Cluster, /data/metadata",
    "dev.slipway.status.v1, Machine, /data/status",
    "dev.slipway.apply-result.v1, Application, /data/applied/0",
    "dev.slipway.question.v1, '', /data/resources/0/spec",
    "dev.slipway.answer.v1, '', /data"
  })
  void catchesAFieldThatNoReaderKnows(String type, String kind, String pointer) throws IOException {
    RecordedEvent event = recorded(type, kind);
    event.value().withObject(pointer).put("dropped", 1);

    assertThat(EventRoundTrip.losses(event))
        .containsExactly(event + ": " + pointer + "/dropped is lost");
  }

  @Test
  void catchesARequestThatIsNoLongerAdmitted() throws IOException {
    RecordedEvent event = recorded(EventTypes.SPEC_APPLY, "HostClaim");
    event.value().withObject("/data/spec").put("dropped", 1);

    assertThat(EventRoundTrip.losses(event)).singleElement().asString().contains("spec.dropped");
  }

  @Test
  void catchesATypeThatNoReaderKnows() throws IOException {
    RecordedEvent event = recorded(EventTypes.STATUS, "Host");
    ((ObjectNode) event.value()).put("type", "dev.slipway.status.v0");

    assertThat(EventRoundTrip.losses(event)).singleElement().asString().contains("no reader knows");
  }

  @Test
  void letsAReaderKnowMoreThanAnEventHolds() throws IOException {
    RecordedEvent event = recorded(EventTypes.DESIRED, "Cluster");
    assertThat(event.value().withObject("/data/spec/controlPlaneEndpoint").remove("port"))
        .isNotNull();

    assertThat(EventRoundTrip.losses(event)).isEmpty();
  }

  @Test
  void aSampleKeepsOnlyEventsThatShowMore() throws IOException {
    RecordedEvent whole = recorded(EventTypes.DESIRED, "Cluster");
    RecordedEvent less = recorded(EventTypes.DESIRED, "Cluster");
    less.value().withObject("/data").remove("spec");
    RecordedEvent other = recorded(EventTypes.DESIRED, "Host");

    assertThat(EventSample.of(List.of(less, other, whole, whole))).containsExactly(whole, other);
  }

  @Test
  void namesWhatARecordingLacks() throws IOException {
    assertThat(EventSample.gaps(List.of(recorded(EventTypes.DESIRED, "Host"))))
        .contains(
            EventTypes.ANSWER, EventTypes.STATUS + " of Host", EventTypes.DESIRED + " of Rollout")
        .doesNotContain(EventTypes.DESIRED, EventTypes.DESIRED + " of Host");
  }

  private static RecordedEvent recorded(String type, String kind) throws IOException {
    return Checkout.releases().get(0).events().stream()
        .filter(event -> event.type().equals(type) && (kind.isEmpty() || event.kind().equals(kind)))
        .findFirst()
        .orElseThrow();
  }
}
