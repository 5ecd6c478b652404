package dev.slipway.cli.progress;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.printer.NotReadyCause;
import dev.slipway.cli.progress.WaitState.Failed;
import dev.slipway.cli.progress.WaitState.Reached;
import dev.slipway.cli.progress.WaitState.Waiting;
import dev.slipway.model.Action;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.List;

/** What a command waits for of one resource. */
public sealed interface WaitCondition {
  WaitState evaluate(Resource resource, WaitState before);

  /** The resource no longer exists, or another one has its name. */
  default WaitState gone() {
    return new Failed("it was deleted while it was waited for");
  }

  /** Ready for whichever generation is the current one. */
  record Ready() implements WaitCondition {
    @Override
    public WaitState evaluate(Resource resource, WaitState before) {
      if (resource.metadata().deleting()) {
        return new Failed("it is being deleted");
      }
      if (resource.kind().equals(Kinds.ROLLOUT.name())
          && resource.status().details().has("outcome")
          && !List.of(RolloutStatus.PROMOTING, RolloutStatus.Result.PROMOTED.phase())
              .contains(resource.status().phase())) {
        return new Failed(resource.status().details().at("/outcome/message").asText());
      }
      return resource.ready() ? new Reached("") : new Waiting(NotReadyCause.of(resource));
    }
  }

  /** Ready for the generation that was applied. Ready for a later one does not count. */
  record ReadyAt(long generation) implements WaitCondition {
    @Override
    public WaitState evaluate(Resource resource, WaitState before) {
      if (resource.metadata().deleting()) {
        return new Failed("it is being deleted");
      }
      if (resource.status().readyAt(generation)) {
        return new Reached("");
      }
      long observed = resource.status().observedGeneration();
      if (observed <= generation) {
        return new Waiting(NotReadyCause.of(resource));
      }
      return before instanceof Reached
          ? before
          : new Failed(
              "another change (generation %d) replaced this one (generation %d) before it was seen Ready"
                  .formatted(observed, generation));
    }
  }

  /** The resource has been deleted. */
  record Gone() implements WaitCondition {
    @Override
    public WaitState evaluate(Resource resource, WaitState before) {
      return new Waiting(NotReadyCause.of(resource));
    }

    @Override
    public WaitState gone() {
      return new Reached("");
    }
  }

  /** The owner has accepted an action. */
  record Acknowledged(Action.Verb verb, String actionId) implements WaitCondition {
    @Override
    public WaitState evaluate(Resource resource, WaitState before) {
      for (Action.Acknowledgement answer : resource.status().acknowledgedActions()) {
        if (answer.id().equals(actionId)) {
          return state(answer);
        }
      }
      String task = "answer the " + verb.wireName() + ", which stays requested";
      return new Waiting(NotReadyCause.owner(resource, task, null));
    }

    private WaitState state(Action.Acknowledgement answer) {
      String message = requireNonNullElse(answer.message(), "");
      String said = message.isEmpty() ? "" : ": " + message;
      return answer.accepted()
          ? new Reached(verb.wireName() + " accepted" + said)
          : new Failed(verb.wireName() + " was not accepted" + said);
    }
  }
}
