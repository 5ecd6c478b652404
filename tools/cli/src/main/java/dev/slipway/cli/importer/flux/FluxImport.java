package dev.slipway.cli.importer.flux;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportFindings;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.ImportedSpec;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.SpecNames;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Turns each Kustomization into an Application for its objects and an AddonSet for its releases.
 */
public final class FluxImport {
  static final String FLUX_LEFT_OUT =
      "Flux itself is left out. Remove it last, and keep its namespace if other objects are in it.";

  private final FluxContext context;
  private final FluxApplications applications;
  private final SpecNames names = new SpecNames();
  private final Set<String> releaseKeys = new HashSet<>();

  private FluxImport(FluxContext context) {
    this.context = context;
    this.applications = new FluxApplications(context);
  }

  public static List<ImportedSpec> of(
      ImportRequest request, OfflineRenderer renderer, ImportFindings findings) {
    FluxContext context = FluxContext.of(request, findings);
    List<FluxKustomization> units = new FluxWalk(context, renderer, findings).follow();
    findings.note(
        "Suspend Flux's Kustomizations and HelmReleases before you apply the specs. Delete none of them while Flux runs, or it prunes and uninstalls.");
    return new FluxImport(context).convert(units);
  }

  private List<ImportedSpec> convert(List<FluxKustomization> units) {
    List<FluxOutcome> outcomes =
        units.stream().map(unit -> convert(unit, nameOf(unit, units))).toList();
    new FluxOrder(outcomes, context.index()).write();
    for (FluxKustomization unit : units) {
      // Slipway watches for drift, and times its own retries.
      unit.spec().skip("interval", "retryInterval", "suspend", "healthCheckExprs");
      unit.remarks().holdUnread(unit.spec(), unit.declared());
    }
    return outcomes.stream()
        .flatMap(outcome -> outcome.specs().stream())
        .filter(this::needsNoSecret)
        .toList();
  }

  private String nameOf(FluxKustomization unit, List<FluxKustomization> all) {
    DeclaredObject declared = unit.declared();
    if (!declared.isObject()) {
      return context.request().cluster() + "-root";
    }
    boolean shared =
        all.stream().filter(other -> other.declared().name().equals(declared.name())).count() > 1;
    return context.request().cluster()
        + "-"
        + (shared ? declared.namespace() + "-" : "")
        + declared.name();
  }

  private FluxOutcome convert(FluxKustomization unit, String name) {
    Optional<FluxApplications.FluxApplication> converted = Optional.empty();
    try {
      converted = applications.convert(unit);
    } catch (NotConvertible e) {
      unit.remarks().refuse(e);
    }
    return new FluxOutcome(
        unit,
        converted
            .map(
                each ->
                    new ImportedSpec(
                        "Application",
                        names.claim("Application", name),
                        each.spec(),
                        each.remarks()))
            .orElse(null),
        converted.map(FluxApplications.FluxApplication::objects).orElse(List.of()),
        place(releasesOf(unit), name, unit));
  }

  private List<FluxRelease> releasesOf(FluxKustomization unit) {
    List<FluxRelease> releases = new ArrayList<>();
    for (DeclaredObject object : unit.built().objects()) {
      if (!object.is(FluxIndex.HELM, "HelmRelease")) {
        continue;
      }
      Remarks remarks = unit.remarks().part(object);
      if (!releaseKeys.add(FluxIndex.keyOf(object))) {
        remarks.leftOver(
            "several Kustomizations declare it, and only the first one's is converted. Check that they agree.");
        continue;
      }
      unit.holdIfNotKeptInStep(remarks);
      try {
        FluxRelease.of(context, remarks).ifPresent(releases::add);
      } catch (NotConvertible e) {
        remarks.refuse(e);
      }
    }
    return releases;
  }

  /** Releases share a set, unless one of them would hold up or clash with the others there. */
  private List<FluxOutcome.PlacedRelease> place(
      List<FluxRelease> releases, String name, FluxKustomization unit) {
    List<String> keys = releases.stream().map(FluxRelease::key).toList();
    boolean together =
        releases.size() > 1
            && releases.stream().map(FluxRelease::name).distinct().count() == releases.size()
            && releases.stream()
                .allMatch(
                    each ->
                        !each.isApplication()
                            && each.remarks().holds().isEmpty()
                            && keys.containsAll(each.dependsOn())
                            && !DeferredVariables.anyIn(each.json().toString()));
    if (together) {
      ImportedSpec set = addonSet(names.claim("AddonSet", name), releases, unit.remarks());
      return releases.stream().map(release -> new FluxOutcome.PlacedRelease(release, set)).toList();
    }
    List<FluxOutcome.PlacedRelease> placed = new ArrayList<>();
    for (FluxRelease release : releases) {
      DeclaredObject declared = release.remarks().subject();
      String own = name + "-" + declared.name();
      String[] wishes = {
        releases.size() == 1 ? name : own,
        own,
        name + "-" + declared.namespace() + "-" + declared.name()
      };
      placed.add(
          new FluxOutcome.PlacedRelease(
              release,
              release.isApplication()
                  ? new ImportedSpec(
                      "Application",
                      names.claim("Application", wishes),
                      release.json(),
                      release.remarks())
                  : addonSet(
                      names.claim("AddonSet", wishes), List.of(release), release.remarks())));
    }
    return placed;
  }

  private ImportedSpec addonSet(String name, List<FluxRelease> releases, Remarks remarks) {
    ObjectNode spec = Json.object().put("clusterRef", context.request().cluster());
    releases.forEach(release -> spec.withArrayProperty("releases").add(release.json()));
    return new ImportedSpec("AddonSet", name, spec, remarks);
  }

  private boolean needsNoSecret(ImportedSpec spec) {
    Optional<String> variable = context.deferred().firstIn(spec.name() + spec.spec());
    variable.ifPresent(
        found ->
            spec.remarks()
                .refuse(
                    new NotConvertible(
                        "the spec itself would need "
                            + found
                            + " from a Secret, and only objects and values can have that. Use it there, or write its value.")));
    return variable.isEmpty();
  }
}
