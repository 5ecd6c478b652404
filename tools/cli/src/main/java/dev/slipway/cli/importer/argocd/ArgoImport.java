package dev.slipway.cli.importer.argocd;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportFindings;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.ImportedSpec;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.SpecNames;
import dev.slipway.cli.importer.SpecOrder;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Follows Argo CD's Applications and ApplicationSets from a root, and orders what they become. */
public final class ArgoImport {
  private static final int DEEPEST = 20;
  private static final Set<String> IN_CLUSTER =
      Set.of("https://kubernetes.default.svc", "in-cluster");

  private final ImportRequest request;
  private final Map<String, String> destinations;
  private final OfflineRenderer renderer;
  private final ImportFindings findings;
  private final SpecNames names = new SpecNames();
  private final SpecOrder order = new SpecOrder();
  private final List<ImportedSpec> specs = new ArrayList<>();
  private final Map<String, DeclaredObject> seen = new HashMap<>();
  private final Set<String> filesInUse = new HashSet<>();

  private ArgoImport(
      ImportRequest request,
      Map<String, String> destinations,
      OfflineRenderer renderer,
      ImportFindings findings) {
    this.request = request;
    this.destinations = destinations;
    this.renderer = renderer;
    this.findings = findings;
  }

  /**
   * Converts a repository.
   *
   * @param destinations Slipway's cluster for each name or address that Argo CD has for one
   */
  public static List<ImportedSpec> of(
      ImportRequest request,
      Map<String, String> destinations,
      OfflineRenderer renderer,
      ImportFindings findings) {
    List<DeclaredObject> root = ArgoRoot.objects(request, renderer);
    if (root.stream().noneMatch(ArgoApplication::isFollowed)) {
      throw new NotConvertible(
          request.path()
              + " declares no Application or ApplicationSet of Argo CD. Name the folder or file that does.");
    }
    Optional<String> guess =
        request.url() == null ? ArgoRoot.guessUrl(root, request.repository()) : Optional.empty();
    guess.ifPresent(
        url -> findings.note("The checkout is taken to be " + url + ". If it is not, give --url."));
    findings.note(
        "Stop Argo CD's controllers before you apply the specs. Remove the finalizers of its Applications before you delete them, or it deletes their objects.");
    findings.note(
        "Argo CD keeps its logins to itself. For each private repository, create a Secret in the management cluster and name it in secretRef.");
    return new ArgoImport(
            guess.map(request::withUrl).orElse(request), destinations, renderer, findings)
        .convert(root);
  }

  private List<ImportedSpec> convert(List<DeclaredObject> root) {
    follow(root.stream().filter(ArgoApplication::isFollowed).toList(), List.of(), 0);
    for (DeclaredObject object : root) {
      Remarks remarks = findings.about(object);
      if (!filesInUse.contains(object.file())
          && (object.is(ArgoApplication.GROUP, "Rollout")
              || ArgoApplication.exclusionOf(object, remarks).isEmpty())) {
        remarks.leftOver("no Application declares it. Add one for its folder.");
      }
    }
    specs.forEach(order::writeTo);
    return specs;
  }

  /** Converts the children of one parent, wave by wave, and returns all that they became. */
  private List<ImportedSpec> follow(
      List<DeclaredObject> siblings, List<ImportedSpec> first, int depth) {
    Map<Integer, List<DeclaredObject>> waves =
        siblings.stream().collect(groupingBy(ArgoImport::waveOf, TreeMap::new, toList()));
    List<ImportedSpec> made = new ArrayList<>();
    for (List<DeclaredObject> wave : waves.values()) {
      // One that waits for slipway sync would hold up all later waves.
      List<ImportedSpec> earlier =
          Stream.concat(
                  first.stream(),
                  made.stream().filter(spec -> !spec.spec().at("/sync/manual").asBoolean()))
              .toList();
      if (!made.isEmpty()) {
        findings.note(
            "Sync waves between Applications become dependsOn, so each wave must now be healthy before the next one changes.");
      }
      for (DeclaredObject declared : wave) {
        made.addAll(
            declared.kind().equals("Application")
                ? application(declared, earlier, depth)
                : applicationSet(declared, earlier, depth));
      }
    }
    return made;
  }

  private static int waveOf(DeclaredObject object) {
    String wave = object.annotation("argocd.argoproj.io/sync-wave");
    return wave.matches("[-+]?\\d{1,9}") ? Integer.parseInt(wave) : 0;
  }

  private boolean isNew(DeclaredObject declared) {
    String namespace = declared.namespace().isEmpty() ? "argocd" : declared.namespace();
    DeclaredObject earlier =
        seen.putIfAbsent(
            DeclaredObject.title(declared.kind(), namespace, declared.name()), declared);
    if (earlier != null && !earlier.json().path("spec").equals(declared.json().path("spec"))) {
      findings
          .about(declared)
          .leftOver(
              "it is declared twice, with different specs. Check that the one from "
                  + earlier.file()
                  + " is right.");
    }
    return earlier == null;
  }

  private List<ImportedSpec> application(
      DeclaredObject declared, List<ImportedSpec> first, int depth) {
    if (!isNew(declared)) {
      return List.of();
    }
    Remarks remarks = findings.count(declared);
    try {
      if (depth > DEEPEST) {
        throw new NotConvertible(
            "it is nested more than " + DEEPEST + " deep. Check that it does not declare itself.");
      }
      ArgoApplication converted = read(declared, remarks);
      List<ImportedSpec> made = new ArrayList<>();
      List<ImportedSpec> beforeChildren = new ArrayList<>(first);
      for (ArgoApplication.ArgoPart part : converted.parts()) {
        String cluster = clusterOf(declared);
        String name =
            names.claim(
                "Application",
                declared.name().startsWith(cluster + "-")
                    ? declared.name()
                    : cluster + "-" + declared.name());
        ImportedSpec spec =
            new ImportedSpec("Application", name, part.spec().put("clusterRef", cluster), remarks);
        first.forEach(earlier -> order.add(spec, earlier));
        specs.add(spec);
        made.add(spec);
        if (part.healthyAtOnce() && !part.spec().at("/sync/manual").asBoolean()) {
          beforeChildren.add(spec);
        }
      }
      made.addAll(follow(converted.children(), beforeChildren, depth + 1));
      return made;
    } catch (NotConvertible e) {
      remarks.refuse(e);
      return List.of();
    }
  }

  private ArgoApplication read(DeclaredObject declared, Remarks remarks) {
    List<ArgoSource> sources = new ArgoSources(request, renderer, declared, remarks).convert();
    sources.forEach(source -> source.objects().forEach(object -> filesInUse.add(object.file())));
    return ArgoApplication.of(declared, sources, remarks);
  }

  private String clusterOf(DeclaredObject declared) {
    JsonNode destination = declared.json().at("/spec/destination");
    String server = destination.path("server").asText("");
    String given =
        server.isEmpty() ? destination.path("name").asText() : server.replaceFirst("/$", "");
    String cluster =
        destinations.getOrDefault(given, IN_CLUSTER.contains(given) ? request.cluster() : "");
    if (cluster.isEmpty()) {
      throw new NotConvertible(
          "its destination is another cluster. Give --destination " + given + "=CLUSTER.");
    }
    return cluster;
  }

  private List<ImportedSpec> applicationSet(
      DeclaredObject declared, List<ImportedSpec> first, int depth) {
    if (!isNew(declared)) {
      return List.of();
    }
    Remarks remarks = findings.count(declared);
    try {
      ArgoExpansion expansion = ArgoExpansion.of(request, remarks);
      expansion
          .overClusters()
          .forEach((selector, templates) -> fleet(selector, templates, remarks));
      if (!expansion.overClusters().isEmpty() && waveOf(declared) != 0) {
        remarks.leftOver("a Fleet has no sync wave. Check that it needs nothing to go first.");
      }
      return expansion.applications().stream()
          .flatMap(generated -> application(generated, first, depth + 1).stream())
          .toList();
    } catch (NotConvertible e) {
      remarks.refuse(e);
      return List.of();
    }
  }

  private void fleet(JsonNode selector, List<DeclaredObject> templates, Remarks remarks) {
    ObjectNode spec = Json.object().set("clusterSelector", selector);
    SpecNames within = new SpecNames();
    for (DeclaredObject template : templates) {
      ArgoApplication converted = read(template, remarks);
      if (!converted.children().isEmpty()) {
        throw new NotConvertible(
            "its template declares more Applications. Give each of those an ApplicationSet of its own.");
      }
      String name = SpecNames.valid(template.name().replaceAll("\\$\\{[^}]*}", ""));
      for (ArgoApplication.ArgoPart part : converted.parts()) {
        spec.withArrayProperty("applications")
            .addObject()
            .put(
                "name",
                within.claim("Application", name.isEmpty() ? remarks.subject().name() : name))
            .setAll(part.spec());
      }
    }
    if (spec.has("applications")) {
      remarks.note(
          "A Fleet selects Slipway's Clusters and ExternalClusters. Give them the names and labels that they have in Argo CD, and check the list with slipway diff.");
      specs.add(
          new ImportedSpec("Fleet", names.claim("Fleet", remarks.subject().name()), spec, remarks));
    }
  }
}
