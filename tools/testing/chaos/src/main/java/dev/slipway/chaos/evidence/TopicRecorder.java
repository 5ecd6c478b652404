package dev.slipway.chaos.evidence;

import static java.util.stream.Collectors.joining;

import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.SiteKafka;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.model.Json;
import dev.slipway.model.event.Topics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Keeps a copy of every Kafka record, since some faults empty or delete the topics. */
public final class TopicRecorder {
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

  private final SiteKafka broker;
  private final Set<TopicRecord> records = new LinkedHashSet<>();

  public TopicRecorder(SiteKafka broker) {
    this.broker = broker;
  }

  /** Call this just before records are deleted, or the newest ones are never seen. */
  public void catchUp() {
    records.addAll(Eventually.get("the topics", () -> broker.read(TOPICS)));
  }

  public List<TopicRecord> records() {
    return List.copyOf(records);
  }

  /** One record on each line, as JSON, for whoever looks into a failure. */
  public String asLines() {
    return records.stream().map(Json::text).collect(joining("\n"));
  }
}
