package dev.slipway.cli.importer.argocd;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The Applications that an ApplicationSet generates.
 *
 * @param overClusters those with a Fleet's placeholders, by the selector of their clusters
 */
record ArgoExpansion(
    List<DeclaredObject> applications, Map<JsonNode, List<DeclaredObject>> overClusters) {

  static ArgoExpansion of(ImportRequest request, Remarks remarks) {
    DeclaredObject declared = remarks.subject();
    TrackedFields spec = TrackedFields.specOf(declared);
    boolean goTemplate = spec.flag("goTemplate");
    JsonNode template = spec.take("template");
    ArgoGenerators generators = new ArgoGenerators(request, goTemplate, remarks);
    List<ArgoGenerators.GeneratedParameters> generated =
        spec.each("generators").stream().flatMap(each -> generators.run(each).stream()).toList();
    // These govern only how Argo CD keeps its own Application objects.
    spec.skip("goTemplateOptions", "syncPolicy", "preservedFields", "applyNestedSelectors");
    if (spec.text("strategy.type").equals("RollingSync")) {
      remarks.leftOver(
          "its RollingSync steps are not converted. Write them as a Fleet's promotion.stages, or as dependsOn.");
    }
    spec.skip("strategy");
    if (spec.skip("ignoreApplicationDifferences")) {
      remarks.leftOver(
          "its Applications may have been edited in the cluster. Check each with slipway diff.");
    }
    if (!spec.unread().isEmpty() || !template.isObject()) {
      throw ArgoTemplate.notExpanded(
          spec.unread().stream().findFirst().orElse("its template") + " is not converted");
    }
    ArgoExpansion expansion = new ArgoExpansion(new ArrayList<>(), new LinkedHashMap<>());
    for (ArgoGenerators.GeneratedParameters parameters : generated) {
      ObjectNode json =
          (ObjectNode) new ArgoTemplate(goTemplate, parameters.values()).fill(template);
      json.put("apiVersion", "argoproj.io/v1alpha1").put("kind", "Application");
      DeclaredObject application = new DeclaredObject(declared.file(), json, "");
      if (parameters.selector() == null) {
        expansion.applications.add(application);
      } else {
        requireSelectedCluster(json);
        expansion
            .overClusters
            .computeIfAbsent(parameters.selector(), unused -> new ArrayList<>())
            .add(application);
      }
    }
    return expansion;
  }

  private static void requireSelectedCluster(ObjectNode application) {
    JsonNode destination = application.at("/spec/destination");
    if (!destination.path("server").asText().equals(ArgoGenerators.SERVER)
        && !destination.path("name").asText().equals(ArgoGenerators.CLUSTER)) {
      throw ArgoTemplate.notExpanded("its destination is not the cluster that it selects");
    }
    ((ObjectNode) destination).remove("server");
    if (application.path("spec").toString().contains(ArgoGenerators.SERVER)) {
      throw new NotConvertible(
          "its template uses a cluster's address, which a Fleet has no placeholder for. Use a label of the cluster.");
    }
  }
}
