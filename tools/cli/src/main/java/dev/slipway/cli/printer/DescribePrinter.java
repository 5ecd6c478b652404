package dev.slipway.cli.printer;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.Condition;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.YamlWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What {@code describe} prints. */
public final class DescribePrinter {
  private static final int UNFINISHED_SHOWN = 10;

  private DescribePrinter() {}

  public static List<String> lines(Resource resource, List<ApplyResult> newest, Instant now) {
    List<String> lines = new ArrayList<>(TextTable.of(facts(resource, now)));
    section(lines, "Conditions", conditions(resource, now));
    ObjectNode details = resource.status().details().deepCopy();
    JsonNode diagnostics = details.path("diagnostics");
    details.remove("diagnostics");
    Map<String, List<String>> tables =
        resource.kind().equals(Kinds.MACHINE_POOL.name())
            ? PoolTables.takeFrom(details, resource.metadata().namespace())
            : Map.of();
    if (resource.kind().equals(Kinds.ROLLOUT.name())) {
      RolloutPrinter.sections(resource, now).forEach((title, body) -> section(lines, title, body));
    } else if (resource.kind().equals(Kinds.FLEET.name())) {
      FleetTables.of(resource, now).forEach((title, body) -> section(lines, title, body));
    } else {
      section(lines, "Status", yaml(details));
    }
    tables.forEach((title, rows) -> section(lines, title, rows));
    for (JsonNode diagnosis : diagnostics) {
      String taken = DisplayText.moment(Instant.parse(diagnosis.path("takenAt").asText()), now);
      section(
          lines,
          "Diagnostics of " + diagnosis.path("step").asText() + ", taken " + taken,
          diagnosis.path("lines").valueStream().map(JsonNode::asText).toList());
    }
    HeldPlan held = resource.status().held();
    if (held != null) {
      lines.add("");
      lines.addAll(held(resource.key(), held));
      lines.add("  To release it: " + approval(resource, held));
    }
    section(lines, "Newest results", results(newest, now));
    return lines;
  }

  public static List<String> held(ResourceKey subject, HeldPlan plan) {
    List<String> lines = new ArrayList<>();
    lines.add("Held for approval (digest " + plan.digest() + "): " + plan.summary());
    if (plan.dataItems() == 0 || plan.itemsWithoutData().isEmpty()) {
      lines.addAll(indented(plan.items()));
    } else {
      lines.add("  With data (" + plan.dataItems() + "):");
      lines.addAll(indented(indented(plan.itemsWithData())));
      lines.add("  Others (" + plan.itemsWithoutData().size() + "):");
      lines.addAll(indented(indented(plan.itemsWithoutData())));
    }
    if (plan.omittedItems() > 0) {
      lines.add(
          "  and "
              + plan.omittedItems()
              + " more, which `"
              + DisplayText.command("results", subject)
              + "` lists");
    }
    return lines;
  }

  private static String approval(Resource resource, HeldPlan held) {
    Metadata metadata = resource.metadata();
    return "slipway approve %s %s -n %s --digest %s"
        .formatted(
            resource.kind().toLowerCase(Locale.ROOT),
            metadata.name(),
            metadata.namespace(),
            held.digest());
  }

  private static List<List<String>> facts(Resource resource, Instant now) {
    Metadata metadata = resource.metadata();
    long observed = resource.status().observedGeneration();
    Instant deletion = metadata.deletionTimestamp();
    List<List<String>> facts =
        List.of(
            List.of(resource.kind() + ":", metadata.name()),
            List.of("Namespace:", metadata.namespace()),
            List.of("Description:", resource.spec().path("description").asText("")),
            List.of("Labels:", labels(metadata)),
            List.of("Owned by:", owners(metadata)),
            List.of("Created:", DisplayText.moment(metadata.creationTimestamp(), now)),
            List.of("Deleting since:", deletion == null ? "" : DisplayText.moment(deletion, now)),
            List.of("Generation:", metadata.generation() + " (observed: " + observed + ")"),
            List.of("Phase:", DisplayText.phase(resource)),
            List.of(
                "Ready:", resource.ready() ? "yes" : "no: " + NotReadyCause.of(resource).what()));
    return facts.stream().filter(fact -> !fact.get(1).isEmpty()).toList();
  }

  private static String labels(Metadata metadata) {
    return new TreeMap<>(metadata.labels())
        .entrySet().stream()
            .map(label -> label.getKey() + "=" + label.getValue())
            .collect(joining(", "));
  }

  private static String owners(Metadata metadata) {
    return metadata.ownerReferences().stream()
        .map(owner -> owner.kind() + " " + owner.name())
        .collect(joining(", "));
  }

  private static List<String> conditions(Resource resource, Instant now) {
    List<String> lines = new ArrayList<>();
    for (Condition condition : resource.status().conditions()) {
      lines.add(
          "%s: %s (%s) since %s"
              .formatted(
                  condition.type(),
                  Json.tree(condition.status()).asText(),
                  condition.reason(),
                  DisplayText.moment(condition.lastTransitionTime(), now)));
      lines.addAll(indented(condition.message().lines().toList()));
      if (condition.advice() != null) {
        lines.add("  Advice: " + condition.advice());
      }
    }
    return lines;
  }

  private static List<String> results(List<ApplyResult> newest, Instant now) {
    List<String> lines = new ArrayList<>();
    for (ApplyResult result : newest) {
      boolean latest = lines.isEmpty();
      lines.add(ResultPrinter.heading(result, now));
      lines.add("  " + ResultPrinter.counts(result));
      if (latest) {
        List<List<String>> unfinished = ResultPrinter.unfinished(result);
        lines.addAll(indented(TextTable.of(unfinished.stream().limit(UNFINISHED_SHOWN).toList())));
        if (unfinished.size() > UNFINISHED_SHOWN) {
          lines.add(
              "  and "
                  + (unfinished.size() - UNFINISHED_SHOWN)
                  + " more; see `"
                  + DisplayText.command(
                      "results", ResourceKey.parse(result.subject()).orElseThrow())
                  + "`");
        }
      }
    }
    return lines;
  }

  public static List<String> events(List<JsonNode> oldestFirst) {
    List<String> lines = new ArrayList<>();
    section(lines, "Events", new EventTable(false, false).lines(oldestFirst));
    return lines;
  }

  private static List<String> yaml(JsonNode value) {
    return value.isEmpty() ? List.of() : YamlWriter.write(value).lines().toList();
  }

  private static void section(List<String> lines, String title, List<String> body) {
    if (!body.isEmpty()) {
      lines.addAll(List.of("", title + ":"));
      lines.addAll(indented(body));
    }
  }

  private static List<String> indented(List<String> lines) {
    return lines.stream().map(line -> "  " + line).toList();
  }
}
