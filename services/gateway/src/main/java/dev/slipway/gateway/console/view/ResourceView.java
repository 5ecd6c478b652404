package dev.slipway.gateway.console.view;

import dev.slipway.gateway.read.IndexedResource;
import dev.slipway.model.Desired;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One resource's page.
 *
 * @param requests the actions that it was asked for, newest first
 * @param currentRequests those of them that are about its present state
 * @param results newest first
 */
public record ResourceView(
    OwnerTreeView tree,
    PageLinks links,
    List<ResourceKey> owners,
    List<ResourceFact> facts,
    CappedList<ResourceReference> references,
    Status status,
    boolean suspended,
    List<ActionButton> buttons,
    List<ActionView> requests,
    List<ActionView> currentRequests,
    @Nullable ApplicationView application,
    @Nullable CanaryView canary,
    @Nullable StagesView stages,
    CappedList<ResultSummary.Entry> objects,
    List<ResultSummary> results) {

  /**
   * The page of a resource.
   *
   * @param family the resource, and those that belong to it
   */
  public static ResourceView of(
      IndexedResource item,
      List<Resource> family,
      PageLinks links,
      List<ResourceReference> references,
      List<ApplyResult> results,
      boolean mayAct) {
    Desired desired = item.desired();
    Resource resource = item.resource();
    Status status = resource.status();
    String kind = resource.kind();
    boolean mayRollBack = mayAct && !desired.suspended();
    return new ResourceView(
        OwnerTreeView.of(resource, family),
        links,
        resource.metadata().ownerReferences().stream()
            .map(owner -> owner.keyIn(resource.metadata().namespace()))
            .toList(),
        ResourceFact.allOf(item),
        CappedList.of(references),
        status,
        desired.suspended(),
        mayAct ? ActionButton.of(resource, desired.suspended()) : List.of(),
        ActionView.allOf(desired, status),
        ActionView.currentOf(desired, status),
        kind.equals(Kinds.APPLICATION.name()) ? ApplicationView.of(resource, mayRollBack) : null,
        kind.equals(Kinds.ROLLOUT.name()) ? CanaryView.of(resource) : null,
        kind.equals(Kinds.FLEET.name()) ? StagesView.of(resource, mayRollBack) : null,
        ResultSummary.objects(results),
        results.stream().map(ResultSummary::of).toList());
  }

  public ResourceSummary item() {
    return tree.item();
  }

  /** The list of its kind in its namespace. */
  public String listHref() {
    ResourceKey key = item().key();
    return ListQuery.of(Kinds.named(key.kind()).orElseThrow())
        .with("namespace", key.namespace())
        .href();
  }

  /** Whether the last run left an object failed or not attempted. */
  public boolean unfinished() {
    return objects.shown().stream()
        .anyMatch(entry -> entry.color() == BadgeColor.BAD || entry.color() == BadgeColor.HELD);
  }
}
