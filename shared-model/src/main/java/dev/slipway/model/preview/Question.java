package dev.slipway.model.preview;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.model.Desired;
import java.time.Instant;
import java.util.List;

/**
 * Asks each resource's owner what it would do if these were the desired state: the data of {@code
 * question.v1}.
 *
 * @param live owners also try the queries that the specs hold
 * @param context other resources of the request, which the owners read and do not answer for
 * @param objects asks instead how the resources' objects fare now
 */
public record Question(
    List<Desired> resources,
    Instant expiresAt,
    boolean live,
    List<Desired> context,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean objects) {

  public static Question aboutChanges(
      List<Desired> resources, Instant expiresAt, boolean live, List<Desired> context) {
    return new Question(resources, expiresAt, live, context, false);
  }

  public static Question aboutObjects(Desired resource, Instant expiresAt) {
    return new Question(List.of(resource), expiresAt, false, List.of(), true);
  }
}
