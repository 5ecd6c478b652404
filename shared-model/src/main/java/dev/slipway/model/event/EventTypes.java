package dev.slipway.model.event;

import dev.slipway.model.Desired;
import dev.slipway.model.apply.ApplyResult;

/** The {@code type} of each CloudEvent, with the record that is its data. */
public final class EventTypes {
  /** A resource. */
  public static final String SPEC_APPLY = "dev.slipway.spec.apply.v1";

  /** A {@link DeleteRequest}. */
  public static final String SPEC_DELETE = "dev.slipway.spec.delete.v1";

  /** An {@link ActionRequest}. */
  public static final String SPEC_ACTION = "dev.slipway.spec.action.v1";

  /** An {@link dev.slipway.model.admission.Accepted}. */
  public static final String SPEC_ACCEPTED = "dev.slipway.spec.accepted.v1";

  /** A {@link dev.slipway.model.admission.Problem}. */
  public static final String SPEC_REJECTED = "dev.slipway.spec.rejected.v1";

  /** A {@link Desired}. */
  public static final String DESIRED = "dev.slipway.desired.v1";

  /** A {@link StatusUpdate}. */
  public static final String STATUS = "dev.slipway.status.v1";

  /** An {@link ApplyResult}. */
  public static final String APPLY_RESULT = "dev.slipway.apply-result.v1";

  /** A {@link DeadLetter}. */
  public static final String DEAD_LETTER = "dev.slipway.dead-letter.v1";

  /** A {@link dev.slipway.model.preview.Question}. */
  public static final String QUESTION = "dev.slipway.question.v1";

  /** A {@link dev.slipway.model.preview.Preview}. */
  public static final String ANSWER = "dev.slipway.answer.v1";

  /** A {@link Push}. */
  public static final String PUSH = "dev.slipway.push.v1";

  private EventTypes() {}
}
