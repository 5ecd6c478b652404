package dev.slipway.cli.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.show.Obstacle;
import dev.slipway.cli.show.Samples;
import dev.slipway.model.Resource;
import org.junit.jupiter.api.Test;

class GoalTest {
  private static final Standing WAITING = new Standing.Waiting(new Obstacle("", null, null));
  private static final Standing REACHED = new Standing.Reached("");

  @Test
  void readinessOfAnEarlierGenerationDoesNotCount() {
    Resource stale = Samples.lab(2, Samples.ready(1));
    assertThat(new Goal.ReadyAt(2).judge(stale, WAITING)).isInstanceOf(Standing.Waiting.class);
    assertThat(new Goal.Ready().judge(stale, WAITING)).isInstanceOf(Standing.Waiting.class);
  }

  @Test
  void aChangeThatWasReplacedBeforeItWasReadyHasFailed() {
    Resource replaced = Samples.lab(3, Samples.ready(3));
    assertThat(new Goal.ReadyAt(2).judge(replaced, WAITING)).isInstanceOf(Standing.Failed.class);
    assertThat(new Goal.ReadyAt(2).judge(replaced, REACHED)).isEqualTo(REACHED);
    assertThat(new Goal.Ready().judge(replaced, WAITING)).isEqualTo(REACHED);
  }

  @Test
  void whatStopsBeingReadyIsWaitedForAgain() {
    assertThat(new Goal.ReadyAt(1).judge(Samples.lab(1, Samples.waiting(1, "down")), REACHED))
        .isEqualTo(new Standing.Waiting(new Obstacle("down", Samples.THEN, "Check the cable.")));
  }

  @Test
  void whatIsBeingDeletedWillNeverBeReady() {
    Resource lab = Samples.lab(1, Samples.ready(1));
    Resource deleting =
        new Resource(
            lab.apiVersion(),
            lab.kind(),
            lab.metadata().markedForDeletion(Samples.THEN),
            lab.spec(),
            lab.status());

    assertThat(new Goal.ReadyAt(1).judge(deleting, REACHED)).isInstanceOf(Standing.Failed.class);
    assertThat(new Goal.Ready().judge(deleting, WAITING)).isInstanceOf(Standing.Failed.class);
    assertThat(new Goal.Gone().judge(deleting, WAITING).text()).endsWith("act on its deletion");
  }
}
