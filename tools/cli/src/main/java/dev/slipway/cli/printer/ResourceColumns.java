package dev.slipway.cli.printer;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Condition;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.host.Address;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The table that {@code get} prints for a kind. A kind that has no columns of its own here gets
 * NAME, READY, REASON and AGE, so a new kind needs no change in the CLI.
 */
public final class ResourceColumns {
  private static final String NOTHING = "-";

  private record Column(String title, Function<Resource, String> cell) {
    String of(Resource resource) {
      String text = cell.apply(resource);
      return text.isEmpty() ? NOTHING : text;
    }
  }

  /** What a table shows beside its kind's usual columns. */
  public record Layout(boolean wide, boolean namespaces, boolean kinds) {
    public static final Layout PLAIN = new Layout(false, false, false);
  }

  private final Layout layout;
  private final boolean brief;
  private final List<Column> ofKind;
  private final List<Column> wide;

  public ResourceColumns(Kind<?, ?> kind, Layout layout) {
    this.layout = layout;
    this.ofKind = of(kind);
    this.brief = ofKind.isEmpty() && !layout.wide();
    this.wide = layout.wide() ? wideOf(kind) : List.of();
  }

  public List<String> titles() {
    List<String> titles = new ArrayList<>(layout.namespaces() ? List.of("NAMESPACE") : List.of());
    titles.addAll(List.of("NAME", "READY", brief ? "REASON" : "PHASE"));
    ofKind.forEach(column -> titles.add(column.title()));
    titles.add("AGE");
    wide.forEach(column -> titles.add(column.title()));
    if (!brief) {
      titles.add("WAITING FOR");
    }
    return titles;
  }

  public List<String> row(Resource resource, Instant now) {
    String state = brief ? reason(resource) : DisplayText.phase(resource);
    return row(resource, resource.ready() ? "yes" : "no", state, waitingFor(resource), now);
  }

  List<String> lastRow(Resource resource, String why, Instant now) {
    // What it last reported is out of date.
    Status none = new Status(0, why, List.of(), null, List.of(), Json.object());
    return row(
        new Resource(
            resource.apiVersion(), resource.kind(), resource.metadata(), resource.spec(), none),
        NOTHING,
        why,
        "",
        now);
  }

  private List<String> row(
      Resource resource, String ready, String state, String waitingFor, Instant now) {
    Metadata metadata = resource.metadata();
    String prefix = layout.kinds() ? resource.kind().toLowerCase(Locale.ROOT) + "/" : "";
    List<String> row =
        new ArrayList<>(layout.namespaces() ? List.of(metadata.namespace()) : List.of());
    row.addAll(List.of(prefix + metadata.name(), ready, state));
    ofKind.forEach(column -> row.add(column.of(resource)));
    row.add(DisplayText.age(metadata.creationTimestamp(), now));
    wide.forEach(column -> row.add(column.of(resource)));
    if (!brief) {
      row.add(waitingFor);
    }
    return row;
  }

  private static String waitingFor(Resource resource) {
    HeldPlan held = resource.status().held();
    if (!resource.ready()) {
      return NotReadyCause.of(resource).what();
    }
    return held == null ? "" : "Held for approval: " + held.summary();
  }

  private static List<Column> wideOf(Kind<?, ?> kind) {
    List<Column> own =
        switch (kind.name()) {
          case "Host" -> List.of(status("STATE", "/state"), status("POWERED-ON", "/poweredOn"));
          case "Cluster" -> List.of(spec("ENDPOINT", "/controlPlaneEndpoint/host"));
          case "Machine" ->
              List.of(
                  status("NODE", "/nodeName"),
                  status("TALOS", "/talosVersion"),
                  status("KUBELET", "/kubeletVersion"));
          case "MachinePool" -> List.of(status("ROLLOUT", "/rollout"));
          case "Application" ->
              List.of(
                  spec("TARGET-NAMESPACE", "/targetNamespace"),
                  new Column("SOURCE", ResourceColumns::source));
          default -> List.of();
        };
    return Stream.concat(
            own.stream(),
            Stream.of(
                new Column("OWNER", ResourceColumns::owner),
                new Column("REASON", ResourceColumns::reason),
                new Column("SINCE", ResourceColumns::since)))
        .toList();
  }

  private static String source(Resource application) {
    JsonNode source = application.spec().path("source");
    if (source.has("helm")) {
      return source.at("/helm/repository").asText() + "/" + source.at("/helm/chart").asText();
    }
    JsonNode files = source.has("git") ? source.path("git") : source.path("oci");
    String path = files.path("path").asText(".");
    return files.path("url").asText("inline") + (path.equals(".") ? "" : "//" + path);
  }

  private static String owner(Resource resource) {
    return resource.metadata().ownerReferences().stream()
        .map(owner -> owner.kind().toLowerCase(Locale.ROOT) + "/" + owner.name())
        .collect(joining(","));
  }

  private static String since(Resource resource) {
    return resource
        .status()
        .condition(Condition.READY)
        .map(ready -> ready.lastTransitionTime().truncatedTo(ChronoUnit.SECONDS).toString())
        .orElse("");
  }

  /** The Ready condition's reason, unless it was given for an earlier generation. */
  private static String reason(Resource resource) {
    return resource
        .status()
        .condition(Condition.READY)
        .filter(ready -> resource.status().observedGeneration() >= resource.metadata().generation())
        .map(Condition::reason)
        .orElseGet(() -> DisplayText.phase(resource));
  }

  private static List<Column> of(Kind<?, ?> kind) {
    Column cluster = spec("CLUSTER", "/clusterRef");
    Column host = status("HOST", "/hostRef/name");
    Column address = new Column("ADDRESS", ResourceColumns::address);
    return switch (kind.name()) {
      case "Host" ->
          List.of(
              status("ZONE", "/zone"),
              status("CPUS", "/cpus"),
              new Column("MEMORY", ResourceColumns::memory),
              address,
              status("CONSUMER", "/consumer"));
      case "HostClaim" -> List.of(cluster, host, address);
      case "AddressPool" ->
          List.of(spec("SUBNET", "/subnet"), status("USED", "/used"), status("FREE", "/free"));
      case "Cluster" ->
          List.of(
              share("CONTROL-PLANES", "/readyControlPlanes", "/totalControlPlanes"),
              share("WORKERS", "/readyWorkers", "/totalWorkers"),
              spec("TALOS", "/talosVersion"),
              spec("KUBERNETES", "/kubernetesVersion"));
      case "Machine" -> List.of(cluster, spec("ROLE", "/role"), host, address);
      case "MachineTemplate" ->
          List.of(
              spec("TALOS", "/talosVersion"),
              new Column("POOLS", ResourceColumns::pools),
              status("MACHINES", "/machines"));
      case "MachinePool" ->
          List.of(
              cluster,
              spec("TEMPLATE", "/instanceTemplate"),
              share("AVAILABLE", "/available", "/targetSize"),
              share("UPDATED", "/updated", "/size"));
      case "ExternalCluster" -> List.of(status("KUBERNETES", "/kubernetesVersion"));
      case "AddonSet" -> List.of(cluster, new Column("RELEASES", ResourceColumns::releases));
      case "Application" ->
          List.of(
              cluster,
              status("SYNC", "/sync"),
              status("HEALTH", "/health"),
              new Column("REVISION", it -> Excerpts.revision(detail(it, "/revision").asText(""))));
      case "PromotionPolicy" ->
          List.of(count("STEPS", "/steps"), count("OBJECTIVES", "/objectives"));
      case "Rollout" ->
          List.of(
              spec("SUBJECT", "/subject/name"),
              new Column(
                  "REVISION", it -> Excerpts.revision(it.spec().path("canaryRevision").asText(""))),
              new Column("STEP", ResourceColumns::step),
              new Column("WEIGHT", ResourceColumns::weight));
      case "Fleet" ->
          List.of(
              status("RELEASE", "/releases/0/number"),
              new Column("CLUSTERS", ResourceColumns::healthyClusters));
      case "Notifier" ->
          List.of(
              spec("WEBHOOK", "/webhook/format"),
              spec("COMMIT-STATUS", "/commitStatus/provider"),
              status("LAST-DELIVERY", "/lastDelivery"));
      default -> List.of();
    };
  }

  private static Column spec(String title, String pointer) {
    return new Column(title, resource -> resource.spec().at(pointer).asText(""));
  }

  private static Column status(String title, String pointer) {
    return new Column(title, resource -> detail(resource, pointer).asText(""));
  }

  private static Column share(String title, String part, String whole) {
    return new Column(
        title,
        resource ->
            detail(resource, whole).isMissingNode()
                ? ""
                : detail(resource, part).asInt() + "/" + detail(resource, whole).asInt());
  }

  private static Column count(String title, String pointer) {
    return new Column(title, resource -> String.valueOf(resource.spec().at(pointer).size()));
  }

  private static String healthyClusters(Resource fleet) {
    List<String> states = detail(fleet, "/stages").findValuesAsText("state");
    return Collections.frequency(states, FleetStatus.MemberState.HEALTHY.label())
        + "/"
        + states.size();
  }

  private static String pools(Resource template) {
    return detail(template, "/pools").valueStream().map(JsonNode::asText).collect(joining(","));
  }

  private static String step(Resource rollout) {
    JsonNode step = detail(rollout, "/wanted/step");
    return step.isMissingNode() ? "" : step.asInt() + "/" + detail(rollout, "/steps").size();
  }

  private static String weight(Resource rollout) {
    JsonNode weight = detail(rollout, "/canary/reached/weight");
    return weight.isMissingNode() || !detail(rollout, "/outcome").isMissingNode()
        ? ""
        : Math.round(weight.asDouble()) + "%";
  }

  private static String address(Resource resource) {
    if (detail(resource, "/talosAddress").isTextual()) {
      return detail(resource, "/talosAddress").asText();
    }
    for (JsonNode address : detail(resource, "/addresses")) {
      if (address.path("type").asText().equals(Address.INTERNAL_IP)) {
        return address.path("address").asText();
      }
    }
    return "";
  }

  private static String memory(Resource host) {
    long mebibytes = detail(host, "/memoryMebibytes").asLong();
    if (mebibytes == 0) {
      return "";
    }
    return mebibytes % 1024 == 0 ? mebibytes / 1024 + "Gi" : mebibytes + "Mi";
  }

  private static String releases(Resource addonSet) {
    long ready =
        detail(addonSet, "/releases").findValues("ready").stream()
            .filter(JsonNode::asBoolean)
            .count();
    return ready
        + "/"
        + Math.max(addonSet.spec().path("releases").size(), detail(addonSet, "/releases").size());
  }

  private static JsonNode detail(Resource resource, String pointer) {
    return resource.status().details().at(pointer);
  }
}
