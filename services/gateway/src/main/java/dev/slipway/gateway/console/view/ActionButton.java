package dev.slipway.gateway.console.view;

import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An action that a page offers.
 *
 * @param question what the person must confirm first
 */
public record ActionButton(String label, String verb, String href, @Nullable String question) {
  private static final Set<String> SYNCED =
      Stream.of(
              Kinds.CLUSTER,
              Kinds.MACHINE,
              Kinds.MACHINE_POOL,
              Kinds.ADDON_SET,
              Kinds.APPLICATION,
              Kinds.FLEET)
          .map(Kind::name)
          .collect(Collectors.toSet());

  static List<ActionButton> of(Resource resource) {
    List<ActionButton> buttons = new ArrayList<>();
    if (SYNCED.contains(resource.kind())) {
      buttons.add(of(resource, "Sync", Action.Verb.SYNC, "", null));
    }
    HeldPlan held = resource.status().held();
    if (held != null) {
      // With the digest, a click approves the plan on the page and never a newer one.
      buttons.add(
          of(
              resource,
              "Approve",
              Action.Verb.APPROVE,
              "?digest=" + held.digest(),
              "Approve this? " + held.summary()));
    }
    if (resource.kind().equals(Kinds.ROLLOUT.name()) && !CanaryView.ended(resource)) {
      buttons.add(
          of(
              resource,
              "Promote",
              Action.Verb.PROMOTE,
              "",
              "Promote the canary now, with no more steps and no more evidence?"));
      buttons.add(of(resource, "Abort", Action.Verb.ABORT, "", "Roll the canary back?"));
    }
    if (resource.kind().equals(Kinds.FLEET.name()) && !resource.ready()) {
      buttons.add(
          of(
              resource,
              "Abort",
              Action.Verb.ABORT,
              "",
              "Roll back every release that is under way?"));
    }
    return buttons;
  }

  private static ActionButton of(
      Resource resource, String label, Action.Verb verb, String query, @Nullable String question) {
    return new ActionButton(
        label,
        verb.wireName(),
        ResourceSummary.hrefOf(resource.key()) + "/actions/" + verb.wireName() + query,
        question);
  }
}
