package dev.slipway.model.preview;

import dev.slipway.model.Desired;
import java.time.Instant;
import java.util.List;

/**
 * Asks each resource's owner what it would do if these were the desired state: the data of {@code
 * question.v1}.
 *
 * @param live owners also try the queries that the specs hold
 * @param context other resources of the request, which the owners read and do not answer for
 */
public record Question(
    List<Desired> resources, Instant expiresAt, boolean live, List<Desired> context) {}
