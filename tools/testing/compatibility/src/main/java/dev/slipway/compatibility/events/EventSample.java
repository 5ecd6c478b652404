package dev.slipway.compatibility.events;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Picks a small set of events that together have every field. */
public final class EventSample {
  private EventSample() {}

  /** For each topic, type and kind, keeps the events that have a field which no kept one has. */
  public static List<RecordedEvent> of(List<RecordedEvent> events) {
    Set<String> seen = new HashSet<>();
    List<RecordedEvent> sample = new ArrayList<>();
    Comparator<RecordedEvent> order =
        Comparator.comparing(EventSample::group).thenComparing(event -> -fields(event).size());
    for (RecordedEvent event : events.stream().sorted(order).toList()) {
      if (seen.addAll(fields(event))) {
        sample.add(event);
      }
    }
    return sample;
  }

  /** The event types that are missing, and the kinds that lack a desired state or a status. */
  public static List<String> gaps(List<RecordedEvent> events) {
    List<String> gaps = new ArrayList<>(allTypes());
    for (String kind : Kinds.names()) {
      gaps.add(EventTypes.DESIRED + " of " + kind);
      gaps.add(EventTypes.STATUS + " of " + kind);
    }
    for (RecordedEvent event : events) {
      gaps.removeAll(List.of(event.type(), event.type() + " of " + event.kind()));
    }
    return gaps;
  }

  private static List<String> allTypes() {
    List<String> types = new ArrayList<>();
    for (Field constant : EventTypes.class.getFields()) {
      try {
        types.add(String.valueOf(constant.get(null)));
      } catch (IllegalAccessException e) {
        throw new IllegalStateException("Cannot read " + constant, e);
      }
    }
    return types;
  }

  private static String group(RecordedEvent event) {
    return event.topic() + " " + event.type() + " " + event.kind();
  }

  private static List<String> fields(RecordedEvent event) {
    return fields(group(event), event.value()).distinct().toList();
  }

  private static Stream<String> fields(String path, JsonNode value) {
    Stream<String> inside =
        value.isArray()
            ? value.valueStream().flatMap(item -> fields(path, item))
            : value
                .propertyStream()
                .flatMap(field -> fields(path + "/" + field.getKey(), field.getValue()));
    return Stream.concat(Stream.of(path), inside);
  }
}
