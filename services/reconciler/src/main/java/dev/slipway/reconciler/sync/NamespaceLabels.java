package dev.slipway.reconciler.sync;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.preview.Preview;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.state.SyncTracker;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Keeps {@code spec.namespaceLabels} on the target namespace. Each Application sets them as a field
 * manager of its own, so that several can share a namespace and none owns it.
 */
public record NamespaceLabels(ApplicationSpec spec, OwnerMark owner) {
  private static final String MANAGER = "slipway-labels.";

  public ObjectId id() {
    return new ObjectId("", "Namespace", "", spec.targetNamespace());
  }

  /** Whether there are labels to set, or earlier ones to take back. */
  public boolean matter(SyncTracker tracker) {
    return !spec.namespaceLabels().isEmpty() || tracker.labelled();
  }

  public Optional<Preview.Change> preview(KubeApi api) {
    JsonNode live = read(api);
    return rivalIn(live)
        .map(why -> new Preview.Change(id().ref(), Preview.Impact.FAIL, why, null))
        .or(
            () ->
                Optional.of(live)
                    .filter(this::differs)
                    .map(
                        found ->
                            new Preview.Change(
                                id().ref(),
                                found.isObject() ? Preview.Impact.UPDATE : Preview.Impact.CREATE,
                                "its labels from spec.namespaceLabels become "
                                    + new TreeMap<>(spec.namespaceLabels()),
                                null)));
  }

  /**
   * Returns why the labels cannot be set.
   *
   * @param declared whether the source declares the Namespace too, and so accounts for it
   */
  Optional<String> keep(SyncContext context, ResultRecorder result, boolean declared) {
    SyncTracker tracker = context.inventory.tracker;
    Optional<String> problem;
    Outcome.Change change = Outcome.Change.UNCHANGED;
    try {
      JsonNode live = read(context.api);
      problem = rivalIn(live);
      if (problem.isEmpty() && differs(live)) {
        tracker.labelled(true);
        context.recordIntent();
        ObjectNode wanted = Json.object().put("apiVersion", "v1").put("kind", "Namespace");
        wanted
            .putObject("metadata")
            .put("name", id().name())
            .set("labels", Json.tree(spec.namespaceLabels()));
        boolean created =
            context
                .api
                .apply(ResourceType.NAMESPACE, id(), wanted, manager(), true, false)
                .created();
        change = created ? Outcome.Change.CREATED : Outcome.Change.UPDATED;
      }
    } catch (ApiFailure failure) {
      failure.rethrowIfWholeCluster();
      problem = Optional.of(failure.message());
    }
    if (problem.isEmpty()) {
      tracker.labelled(!spec.namespaceLabels().isEmpty());
    }
    if (!declared) {
      result.expect(id().ref());
      if (problem.isPresent()) {
        result.failed(id().ref(), problem.get(), true);
      } else {
        result.applied(id().ref(), change, null);
      }
    }
    return problem;
  }

  private JsonNode read(KubeApi api) {
    return api.find(ResourceType.NAMESPACE.path(id()))
        .map(JsonNode.class::cast)
        .orElse(MissingNode.getInstance());
  }

  private boolean differs(JsonNode live) {
    Set<String> ours =
        holders(live)
            .filter(held -> held.getKey().equals(manager()))
            .map(Map.Entry::getValue)
            .collect(toSet());
    return !ours.equals(spec.namespaceLabels().keySet())
        || ours.stream().anyMatch(key -> hasOtherValue(live, key));
  }

  /** Two Applications that disagree would take turns at overwriting a label. */
  private Optional<String> rivalIn(JsonNode live) {
    return holders(live)
        .filter(held -> held.getKey().startsWith(MANAGER) && !held.getKey().equals(manager()))
        .filter(
            held ->
                spec.namespaceLabels().containsKey(held.getValue())
                    && hasOtherValue(live, held.getValue()))
        .findFirst()
        .map(
            held ->
                "the Application %s has given its label %s another value"
                    .formatted(held.getKey().substring(MANAGER.length()), held.getValue()));
  }

  private boolean hasOtherValue(JsonNode live, String key) {
    return !live.at("/metadata/labels").path(key).asText().equals(spec.namespaceLabels().get(key));
  }

  /** Each field manager, with each label that it has set. */
  private static Stream<Map.Entry<String, String>> holders(JsonNode live) {
    return live.at("/metadata/managedFields")
        .valueStream()
        .flatMap(
            entry ->
                entry
                    .at("/fieldsV1/f:metadata/f:labels")
                    .propertyStream()
                    .filter(label -> label.getKey().startsWith("f:"))
                    .map(
                        label ->
                            Map.entry(
                                entry.path("manager").asText(), label.getKey().substring(2))));
  }

  // The API server takes 128 characters.
  private String manager() {
    String name = MANAGER + owner.name();
    return name.substring(0, Math.min(name.length(), 128));
  }
}
