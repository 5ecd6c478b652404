package dev.slipway.gateway.console.view;

import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One resource's page.
 *
 * @param requests what has become of the actions that it was asked for
 * @param results newest first
 */
public record ResourceView(
    OwnerTreeView tree,
    List<ResourceKey> owners,
    List<Fact> facts,
    Status status,
    List<ActionButton> buttons,
    List<String> requests,
    @Nullable CanaryView canary,
    @Nullable StagesView stages,
    CappedList<ResultSummary.Entry> objects,
    List<ResultSummary> results) {
  /** A labelled value. */
  public record Fact(String label, String value) {}

  public static ResourceView of(
      Desired desired,
      Resource resource,
      List<Resource> inCluster,
      List<ApplyResult> results,
      boolean mayAct) {
    Status status = resource.status();
    return new ResourceView(
        OwnerTreeView.of(resource, inCluster),
        resource.metadata().ownerReferences().stream()
            .map(owner -> owner.keyIn(resource.metadata().namespace()))
            .toList(),
        ResourceTable.columnsOf(Kinds.named(resource.kind()).orElseThrow()).stream()
            .map(column -> new Fact(column.label(), column.read().apply(resource)))
            .toList(),
        status,
        mayAct ? ActionButton.of(resource) : List.of(),
        requests(desired, status),
        resource.kind().equals(Kinds.ROLLOUT.name()) ? CanaryView.of(resource) : null,
        resource.kind().equals(Kinds.FLEET.name()) ? StagesView.of(resource) : null,
        ResultSummary.objects(results),
        results.stream().map(ResultSummary::of).toList());
  }

  public ResourceSummary item() {
    return tree.item();
  }

  private static List<String> requests(Desired desired, Status status) {
    List<Action.Acknowledgement> answers = status.acknowledgedActions();
    Stream<String> lastAnswer =
        answers.stream()
            .skip(Math.max(0, answers.size() - 1))
            .map(
                answer ->
                    "The last request, "
                        + answer.verb().wireName()
                        + (answer.accepted() ? ", was accepted" : ", was refused")
                        + (answer.message() == null ? "." : ": " + answer.message()));
    Stream<String> pending =
        desired.actions().stream()
            .filter(action -> !status.acknowledges(action.id()))
            .map(action -> "A request to " + action.verb().wireName() + " has no answer yet.");
    return Stream.concat(lastAnswer, pending).toList();
  }
}
