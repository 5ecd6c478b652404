package dev.slipway.pools;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.Action;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.pools.canary.TemplatePromotion;
import dev.slipway.pools.plan.MemberList;
import dev.slipway.pools.plan.TemplateRevision;
import dev.slipway.pools.scale.ScalingState;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a pool hands to the next.
 *
 * @param size the target size; null before the first plan
 * @param base what its templates take from the Cluster
 * @param templates those in use, so that the pool keeps working if one is deleted
 */
@RecordBuilder
record PoolProgress(
    @JsonProperty("roster") MemberList memberList,
    @Nullable Integer size,
    TemplateRevision.@Nullable Base base,
    Map<String, MachineTemplateSpec> templates,
    @JsonProperty("promotions") TemplatePromotion promotion,
    @Nullable ScalingState scaling,
    @JsonProperty("accounts") ReportedMachines reported)
    implements PoolProgressBuilder.With {
  static final PoolProgress NONE =
      new PoolProgress(
          MemberList.EMPTY,
          null,
          null,
          Map.of(),
          TemplatePromotion.NONE,
          null,
          ReportedMachines.NONE);

  /** Why an action can have no effect, if so. */
  Optional<String> objectionTo(Action action) {
    if (action.verb() == Action.Verb.RETRY && promotion.rejected() == null) {
      return Optional.of("no template has been rolled back");
    }
    if ((action.verb() != Action.Verb.RESTART && action.verb() != Action.Verb.REPLACE)
        || memberList.members().stream()
            .anyMatch(each -> !each.leaving() && isFor(action, each.name()))) {
      return Optional.empty();
    }
    return Optional.of(
        action.target() == null
            ? "the pool has no members"
            : "the pool has no member " + action.target() + ", or it is leaving");
  }

  PoolProgress after(Action action) {
    return switch (action.verb()) {
      case RETRY -> withPromotion(promotion.withRejected(null));
      case RESTART -> asking(Disruption.RESTART, action);
      case REPLACE -> asking(Disruption.REPLACE, action);
      default -> this;
    };
  }

  private PoolProgress asking(Disruption disruption, Action action) {
    return withMemberList(memberList.asking(disruption, name -> isFor(action, name)));
  }

  private static boolean isFor(Action action, String member) {
    return action.target() == null || action.target().equals(member);
  }
}
