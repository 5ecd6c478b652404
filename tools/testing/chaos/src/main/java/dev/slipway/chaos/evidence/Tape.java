package dev.slipway.chaos.evidence;

import static java.util.stream.Collectors.joining;

import dev.slipway.chaos.site.Broker;
import dev.slipway.chaos.site.Patience;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.model.Json;
import dev.slipway.model.event.Topics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A copy of every record that has been on the topics, which outlives their loss. */
public final class Tape {
  public static final Topics NAMES = Topics.DEFAULT;
  public static final List<String> COMPACTED = List.of(NAMES.desiredState(), NAMES.status());
  public static final List<String> TOPICS =
      List.of(
          NAMES.spec(),
          NAMES.childSpec(),
          NAMES.specReplies(),
          NAMES.desiredState(),
          NAMES.status(),
          NAMES.applyResults(),
          NAMES.deadLetter(),
          NAMES.questions(),
          NAMES.answers());

  private final Broker broker;
  private final Set<TopicRecord> records = new LinkedHashSet<>();

  public Tape(Broker broker) {
    this.broker = broker;
  }

  /** A record that comes and is lost between two calls is missed, so call it just before a loss. */
  public void catchUp() {
    records.addAll(Patience.get("the topics", () -> broker.read(TOPICS)));
  }

  public List<TopicRecord> records() {
    return List.copyOf(records);
  }

  /** One record on each line, as JSON, for whoever looks into a failure. */
  public String asLines() {
    return records.stream().map(Json::text).collect(joining("\n"));
  }
}
