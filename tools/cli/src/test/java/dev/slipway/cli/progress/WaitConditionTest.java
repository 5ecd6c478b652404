package dev.slipway.cli.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.printer.NotReadyCause;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Resource;
import org.junit.jupiter.api.Test;

class WaitConditionTest {
  private static final WaitState WAITING =
      new WaitState.Waiting(new NotReadyCause("", "", null, null));
  private static final WaitState REACHED = new WaitState.Reached("");

  @Test
  void readinessOfAnEarlierGenerationDoesNotCount() {
    Resource stale = Samples.lab(2, Samples.ready(1));
    assertThat(new WaitCondition.ReadyAt(2).evaluate(stale, WAITING))
        .isInstanceOf(WaitState.Waiting.class);
    assertThat(new WaitCondition.Ready().evaluate(stale, WAITING))
        .isInstanceOf(WaitState.Waiting.class);
  }

  @Test
  void aChangeThatWasReplacedBeforeItWasReadyHasFailed() {
    Resource replaced = Samples.lab(3, Samples.ready(3));
    assertThat(new WaitCondition.ReadyAt(2).evaluate(replaced, WAITING))
        .isInstanceOf(WaitState.Failed.class);
    assertThat(new WaitCondition.ReadyAt(2).evaluate(replaced, REACHED)).isEqualTo(REACHED);
    assertThat(new WaitCondition.Ready().evaluate(replaced, WAITING)).isEqualTo(REACHED);
  }

  @Test
  void whatStopsBeingReadyIsWaitedForAgain() {
    assertThat(
            new WaitCondition.ReadyAt(1)
                .evaluate(Samples.lab(1, Samples.waiting(1, "down")), REACHED))
        .isEqualTo(
            new WaitState.Waiting(
                new NotReadyCause("NoAnswer", "down", Samples.THEN, "Check the cable.")));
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

    assertThat(new WaitCondition.ReadyAt(1).evaluate(deleting, REACHED))
        .isInstanceOf(WaitState.Failed.class);
    assertThat(new WaitCondition.Ready().evaluate(deleting, WAITING))
        .isInstanceOf(WaitState.Failed.class);
    assertThat(new WaitCondition.Gone().evaluate(deleting, WAITING).text())
        .endsWith("act on its deletion");
  }
}
