package dev.slipway.cli.progress;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.progress.Standing.Failed;
import dev.slipway.cli.progress.Standing.Reached;
import dev.slipway.cli.progress.Standing.Waiting;
import dev.slipway.cli.show.Obstacle;
import dev.slipway.model.Action;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.List;

/** What a command waits for of one resource. */
public sealed interface Goal {
  Standing judge(Resource resource, Standing before);

  /** The resource no longer exists, or another one has its name. */
  default Standing gone() {
    return new Failed("it was deleted while it was waited for");
  }

  /** Ready for whichever generation is the current one. */
  record Ready() implements Goal {
    @Override
    public Standing judge(Resource resource, Standing before) {
      if (resource.metadata().deleting()) {
        return new Failed("it is being deleted");
      }
      if (resource.kind().equals(Kinds.ROLLOUT.name())
          && resource.status().details().has("outcome")
          && !List.of(RolloutStatus.PROMOTING, RolloutStatus.Result.PROMOTED.phase())
              .contains(resource.status().phase())) {
        return new Failed(resource.status().details().at("/outcome/message").asText());
      }
      return resource.ready() ? new Reached("") : new Waiting(Obstacle.of(resource));
    }
  }

  /** Ready for the generation that was applied: that of a later writer proves nothing about it. */
  record ReadyAt(long generation) implements Goal {
    @Override
    public Standing judge(Resource resource, Standing before) {
      if (resource.metadata().deleting()) {
        return new Failed("it is being deleted");
      }
      if (resource.status().readyAt(generation)) {
        return new Reached("");
      }
      long observed = resource.status().observedGeneration();
      if (observed <= generation) {
        return new Waiting(Obstacle.of(resource));
      }
      return before instanceof Reached
          ? before
          : new Failed(
              "another change (generation %d) replaced this one (generation %d) before it was seen Ready"
                  .formatted(observed, generation));
    }
  }

  /** Cleaned up and forgotten. */
  record Gone() implements Goal {
    @Override
    public Standing judge(Resource resource, Standing before) {
      return new Waiting(Obstacle.of(resource));
    }

    @Override
    public Standing gone() {
      return new Reached("");
    }
  }

  /** The owner has accepted an action. */
  record Acknowledged(Action.Verb verb, String actionId) implements Goal {
    @Override
    public Standing judge(Resource resource, Standing before) {
      return resource.status().acknowledgedActions().stream()
          .filter(answer -> answer.id().equals(actionId))
          .findFirst()
          .map(this::standing)
          .orElseGet(
              () ->
                  new Waiting(
                      Obstacle.owner(
                          resource,
                          "answer the " + verb.wireName() + ", which stays requested",
                          null)));
    }

    private Standing standing(Action.Acknowledgement answer) {
      String message = requireNonNullElse(answer.message(), "");
      String said = message.isEmpty() ? "" : ": " + message;
      return answer.accepted()
          ? new Reached(verb.wireName() + " accepted" + said)
          : new Failed(verb.wireName() + " was not accepted" + said);
    }
  }
}
