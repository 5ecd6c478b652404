package dev.slipway.cli.printer;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.ObjectReport.ObjectHealth;
import dev.slipway.model.preview.ObjectReport.PodState;
import dev.slipway.model.preview.ObjectReport.RecentEvent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** An Application's unhealthy objects, with their Pods and events, for {@code describe}. */
public final class ObjectsPrinter {
  private static final int OBJECTS_SHOWN = 20;

  private ObjectsPrinter() {}

  /** Nothing if every object is healthy. */
  public static List<String> lines(ObjectReport report, Instant now) {
    if (report.fault() != null) {
      return List.of("", "Objects: not known: " + report.fault());
    }
    List<ObjectHealth> unhealthy =
        report.objects().stream().filter(object -> object.health() != HealthState.HEALTHY).toList();
    if (unhealthy.isEmpty()) {
      return List.of();
    }
    List<String> lines = new ArrayList<>(List.of("", "Unhealthy objects:"));
    unhealthy.stream().limit(OBJECTS_SHOWN).forEach(object -> addObject(lines, object, now));
    if (unhealthy.size() > OBJECTS_SHOWN) {
      boolean exact = report.omitted() == 0 || unhealthy.size() < report.objects().size();
      lines.add(
          "  and " + (exact ? "" : "at least ") + (unhealthy.size() - OBJECTS_SHOWN) + " more");
    }
    return lines;
  }

  private static void addObject(List<String> lines, ObjectHealth object, Instant now) {
    lines.add(
        "  %s %s: %s%s"
            .formatted(
                object.ref().kind(),
                object.ref().name(),
                Json.tree(object.health()).asText(),
                object.message() == null ? "" : ": " + object.message()));
    object.events().forEach(event -> lines.add("    " + line(event, now)));
    for (PodState pod : object.pods()) {
      lines.add(
          "    Pod %s: %s, %s/%s ready, %s%s"
              .formatted(
                  pod.name(),
                  pod.state(),
                  pod.readyContainers(),
                  pod.containers(),
                  DisplayText.count(pod.restarts(), "restart"),
                  pod.node() == null ? "" : ", on " + pod.node()));
      if (pod.cause() != null && !pod.cause().equals(object.message())) {
        lines.add("      " + pod.cause());
      }
      if (pod.health() != HealthState.HEALTHY) {
        pod.events().forEach(event -> lines.add("      " + line(event, now)));
      }
    }
    if (object.omittedPods() > 0) {
      lines.add("    and " + DisplayText.count(object.omittedPods(), "more Pod"));
    }
    if (object.unread() != null) {
      lines.add("    Not known: " + object.unread());
    }
  }

  private static String line(RecentEvent event, Instant now) {
    return "%s %s, %s ago%s: %s"
        .formatted(
            event.warning() ? "Warning" : "Normal",
            event.reason(),
            DisplayText.age(event.lastSeen(), now),
            event.count() > 1 ? ", " + event.count() + " times" : "",
            event.message().replaceAll("\\s+", " "));
  }
}
