package dev.slipway.model.kinds.notifier;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a Notifier has delivered.
 *
 * @param lastDelivery when a message or a commit status was last accepted
 * @param otherHosts git hosts whose Applications get no commit status, as the Secret does not name
 *     them
 */
public record NotifierStatus(@Nullable Instant lastDelivery, List<String> otherHosts) {}
