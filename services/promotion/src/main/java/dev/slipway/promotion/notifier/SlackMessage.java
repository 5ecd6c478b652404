package dev.slipway.promotion.notifier;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.slipway.model.Excerpts;
import dev.slipway.model.kinds.notifier.NotifierSpec.NotifierEvent;
import dev.slipway.promotion.notifier.Notification.Change;
import dev.slipway.promotion.notify.SlackText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** Writes a {@link Notification} for people. */
final class SlackMessage {
  /** Slack may split a text of over 4,000 characters. This leaves room for the last line. */
  private static final int LONGEST = 3900;

  private static final int LONGEST_CAUSE = 700;
  private static final int LONGEST_ADVICE = 400;
  private static final int TOLD_ONE_BY_ONE = 4;
  private static final int NAMES_SHOWN = 5;

  private SlackMessage() {}

  static String of(Notification message) {
    long total = message.counts().values().stream().mapToLong(Long::longValue).sum();
    List<String> parts = new ArrayList<>();
    if (total > 1) {
      parts.add(summary(message));
    }
    long left = total;
    for (List<Change> group : groups(message.changes())) {
      String part = describe(message.namespace(), group);
      if (String.join("\n\n", parts).length() + part.length() <= LONGEST) {
        parts.add(part);
        left -= group.size();
      }
    }
    if (left > 0) {
      parts.add("And " + left + " more.");
    }
    return String.join("\n\n", parts);
  }

  private static String summary(Notification message) {
    return Stream.of(NotifierEvent.values())
        .map(NotifierEvent::wireName)
        .filter(message.counts()::containsKey)
        .map(event -> message.counts().get(event) + " " + event)
        .collect(joining(", ", "*", "* in the namespace " + message.namespace()));
  }

  /** Many changes are grouped by reason, and the first of each group stands for the rest. */
  private static Collection<List<Change>> groups(List<Change> changes) {
    return changes.size() <= TOLD_ONE_BY_ONE
        ? changes.stream().map(List::of).toList()
        : changes.stream()
            .collect(
                groupingBy(
                    change -> change.event() + "/" + change.kind() + "/" + change.reason(),
                    LinkedHashMap::new,
                    toList()))
            .values();
  }

  private static String describe(String namespace, List<Change> group) {
    Change first = group.get(0);
    boolean alone = group.size() == 1;
    List<String> names =
        group.stream().map(each -> link(each, namespace + "/" + each.name())).toList();
    String title =
        "*%s*: %s %s"
            .formatted(first.event().wireName(), first.kind(), Excerpts.list(names, NAMES_SHOWN));
    String revision = first.revision();
    if (revision != null && group.stream().allMatch(each -> revision.equals(each.revision()))) {
      title += " at " + SlackText.escape(Excerpts.revision(revision), 80);
    }
    if (first.event() == NotifierEvent.RECOVERED || first.event() == NotifierEvent.SYNCED) {
      return title;
    }
    String cause = alone ? first.message() : first.name() + ": " + first.message();
    return "%s (%s)\n%s%s"
        .formatted(
            title,
            first.reason(),
            SlackText.block(cause, LONGEST_CAUSE),
            first.advice() == null ? "" : "\n" + SlackText.escape(first.advice(), LONGEST_ADVICE));
  }

  private static String link(Change change, String label) {
    return change.url() == null ? label : "<" + change.url() + "|" + label + ">";
  }
}
