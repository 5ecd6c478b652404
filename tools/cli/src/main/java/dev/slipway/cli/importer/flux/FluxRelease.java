package dev.slipway.cli.importer.flux;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static dev.slipway.cli.importer.ImportedSpec.putText;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.SpecNames;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Durations;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A HelmRelease, converted.
 *
 * @param json a release of an AddonSet or, for a chart in git, an Application's spec
 * @param dependsOn the keys of the HelmReleases that it waits for
 */
record FluxRelease(ObjectNode json, List<String> dependsOn, Remarks remarks) {
  private static final Set<String> CHARTS_OF_FLUX =
      Set.of("flux2", "flux2-sync", "flux-operator", "flux-instance");

  String key() {
    return FluxIndex.keyOf(remarks.subject());
  }

  String name() {
    return json.path("name").asText();
  }

  boolean isApplication() {
    return json.has("source");
  }

  /** Empty for a release of Flux itself. */
  static Optional<FluxRelease> of(FluxContext context, Remarks remarks) {
    DeclaredObject declared = remarks.subject();
    TrackedFields spec = TrackedFields.specOf(declared);
    if (spec.exists("kubeConfig")) {
      throw new NotConvertible(
          "it installs into another cluster. Write an AddonSet for that cluster.");
    }
    String home = FluxIndex.namespaceOf(declared);
    String target = spec.text("targetNamespace");
    String namespace = target.isEmpty() ? home : target;
    String name =
        SpecNames.shortened(
            spec.text(
                "releaseName", target.isEmpty() ? declared.name() : target + "-" + declared.name()),
            53);
    ObjectNode release = Json.object().put("name", name);
    putText(release, "namespace", namespace, "default");
    Optional<ObjectNode> git = putChart(release, spec, context, remarks);
    if (CHARTS_OF_FLUX.contains(release.path("chart").asText())) {
      remarks.note(FluxImport.FLUX_LEFT_OUT);
      return Optional.empty();
    }
    String storage = spec.text("storageNamespace", home);
    AddonSetSpec.Crds crds = crds(spec);
    ObjectNode json = release;
    if (git.isPresent()) {
      json = asApplication(git.get(), name, namespace, spec, context, remarks);
      if (crds == AddonSetSpec.Crds.SKIP) {
        remarks.hold(
            "it skips the chart's CRDs, and an Application applies them. Add them to exclude.");
      }
    } else {
      if (!storage.equals(namespace)) {
        remarks.hold(
            ("Helm's record of it is in the namespace %s, and Slipway looks in %s. Once Flux is suspended, copy the Secrets"
                    + " with the labels owner=helm,name=%s there, or Slipway would install it anew.")
                .formatted(storage, namespace, name));
      }
      if (crds != AddonSetSpec.Crds.UPGRADE) {
        release.set("crds", Json.tree(crds));
      }
      putTimeout(release, spec, remarks);
      FluxValues.putInto(release, spec, context, remarks);
      context
          .deferred()
          .restore(release)
          .ifPresent(substitute -> release.set("substitute", substitute));
    }
    List<String> dependsOn = FluxOrder.dependencies(spec, "HelmRelease", remarks);
    reportRest(spec, remarks);
    return Optional.of(new FluxRelease(json, dependsOn, remarks));
  }

  /** Sets the chart of a repository, or returns the source of a chart in git. */
  private static Optional<ObjectNode> putChart(
      ObjectNode release, TrackedFields spec, FluxContext context, Remarks remarks) {
    DeclaredObject holder = remarks.subject();
    TrackedFields chart = spec.at("chart.spec");
    spec.skip("chart.metadata");
    if (spec.exists("chartRef")) {
      String key = FluxIndex.keyOf(spec.at("chartRef"), "", holder);
      if (key.startsWith("OCIRepository ")) {
        context.sources().chartOfArtifact(key, release, remarks);
        return Optional.empty();
      }
      if (!key.startsWith("HelmChart ")) {
        throw new NotConvertible(
            "Slipway cannot read a chart from " + key + ". Name the chart in its repository.");
      }
      holder = context.index().require(key);
      chart = TrackedFields.specOf(holder);
    }
    String source = FluxIndex.keyOf(chart.at("sourceRef"), "", holder);
    boolean byRevision = chart.text("reconcileStrategy").equals("Revision");
    chart.skip("interval", "ignoreMissingValuesFiles");
    if (chart.skip("verify")) {
      remarks.leftOver("Slipway verifies no signature. Pin a version that you have verified.");
    }
    Optional<ObjectNode> git = Optional.empty();
    if (source.startsWith("HelmRepository ")) {
      context.sources().chartOfRepository(source, chart, release, remarks);
    } else {
      git = Optional.of(chartInGit(source, chart, context, remarks));
      if (byRevision) {
        remarks.hold(
            "Flux adds the commit to the chart's version, and Slipway does not. Check with slipway diff that no Pod template shows the version.");
      }
    }
    if (spec.exists("chartRef")) {
      remarks.holdUnread(chart, holder);
    }
    return git;
  }

  private static ObjectNode chartInGit(
      String source, TrackedFields chart, FluxContext context, Remarks remarks) {
    String path = LocalRepository.join(".", chart.text("chart"));
    ObjectNode git = context.sources().folder(source, path, remarks).fields();
    chart.skip("version");
    List<String> files =
        chart.texts("valuesFiles").stream()
            .map(file -> LocalRepository.relative(path, file))
            .toList();
    if (!files.isEmpty() && !files.contains("values.yaml")) {
      remarks.hold(
          "its valuesFiles replace the chart's values.yaml, and Slipway lays them over it. Check the result with slipway diff.");
    }
    putAny(git.putObject("chart"), "valuesFiles", files);
    return git;
  }

  private static ObjectNode asApplication(
      ObjectNode git,
      String name,
      String namespace,
      TrackedFields spec,
      FluxContext context,
      Remarks remarks) {
    ObjectNode application = Json.object().put("clusterRef", context.request().cluster());
    putText(application, "targetNamespace", namespace, "default");
    application.putObject("source").set("git", git);
    ObjectNode chart = git.withObjectProperty("chart").put("releaseName", name);
    FluxValues.putInto(chart, spec, context, remarks);
    context
        .deferred()
        .restore(chart)
        .ifPresent(substitute -> application.set("substitute", substitute));
    ObjectNode sync = Json.object();
    putTimeout(sync, spec, remarks);
    putAny(application, "sync", sync);
    remarks.note(
        remarks.subject().title()
            + " has its chart in git, so it becomes an Application. Its upgrade hooks run once when Slipway takes over. Afterwards, delete its sh.helm.release.v1.* Secrets.");
    return application;
  }

  /** By default Flux creates CRDs with the release, and never upgrades them. */
  private static AddonSetSpec.Crds crds(TrackedFields spec) {
    String install = spec.text("install.crds", spec.flag("install.skipCRDs") ? "Skip" : "Create");
    String upgrade = spec.text("upgrade.crds", "Skip");
    if (upgrade.equals("CreateReplace")) {
      return AddonSetSpec.Crds.UPGRADE;
    }
    return install.equals("Skip") && upgrade.equals("Skip")
        ? AddonSetSpec.Crds.SKIP
        : AddonSetSpec.Crds.CREATE;
  }

  private static void putTimeout(ObjectNode target, TrackedFields spec, Remarks remarks) {
    Stream.of("timeout", "install.timeout", "upgrade.timeout")
        .map(spec::text)
        .filter(text -> !text.isEmpty())
        .max(Comparator.comparing(text -> Durations.parse(text).orElse(Durations.TOO_LONG)))
        .ifPresent(
            longest ->
                FluxApplications.putDuration(
                    target, "timeout", longest, Duration.ofMinutes(10), remarks));
  }

  private static void reportRest(TrackedFields spec, Remarks remarks) {
    spec.skip(
        "interval",
        "persistentClient",
        "install.createNamespace",
        "install.replace",
        "postRenderStrategy");
    boolean tuned =
        spec.skip(
            "maxHistory",
            "rollback",
            "uninstall.timeout",
            "uninstall.disableWait",
            "uninstall.keepHistory",
            "uninstall.deletionPropagation",
            "waitStrategy",
            "upgrade.cleanupOnFail",
            "upgrade.chartNameChangeStrategy");
    for (String action : List.of("install", "upgrade")) {
      tuned |=
          spec.at(action)
              .skip(
                  "strategy",
                  "remediation",
                  "disableWait",
                  "disableWaitForJobs",
                  "disableTakeOwnership",
                  "serverSideApply");
      if (spec.at(action).skip("disableOpenAPIValidation", "disableSchemaValidation", "force")) {
        remarks.leftOver(
            "Slipway always validates, and never forces. Check that the next upgrade works without that.");
      }
    }
    if (tuned) {
      remarks.note(
          "Flux's settings for retries, rollbacks, waits and history are left out. Slipway waits for each release, and retries and recovers it by itself.");
    }
    if (!spec.text("driftDetection.mode").equals("enabled")) {
      remarks.note(
          "Slipway undoes manual changes to a release's objects, which Flux does only with driftDetection. Check slipway diff for such changes first.");
    }
    if (spec.skip("driftDetection.ignore")) {
      remarks.hold(
          "Slipway would undo changes to the fields in driftDetection.ignore. Have the chart annotate those objects with helm.toolkit.fluxcd.io/driftDetection: disabled.");
    }
    if (spec.flag("test.enable")) {
      remarks.leftOver("Slipway runs no Helm tests. Run helm test yourself.");
    }
    spec.skip("test");
    if (spec.skip("healthCheckExprs")) {
      remarks.leftOver(
          "a release is judged by the built-in health rules. Name the objects that matter in waitFor.");
    }
    if (spec.flag("suspend")) {
      remarks.hold(
          "it is suspended, so the cluster may differ from git. Check it with slipway diff.");
    }
    if (spec.skip("postRenderers")) {
      remarks.hold(
          "Slipway has no post-renderers, so an upgrade would undo their changes. Make those with values, or with helmCharts in a kustomization.");
    }
    if (spec.skip("serviceAccountName")) {
      remarks.hold(
          "it is limited to a service account, and Slipway would install it with the cluster's own rights. Check that you trust it.");
    }
    remarks.holdUnread(spec, remarks.subject());
  }
}
