package dev.slipway.helm.run;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One run of helm, as it is recorded so that the service finds it again after a restart.
 *
 * @param id in the process's command line, and in a label of the revision that it makes
 * @param pid null until the process has started
 * @param processStart when the system says that it started, which tells it from a later process
 *     with that pid
 */
@RecordBuilder
public record HelmProcess(
    String id,
    String host,
    @Nullable String instance,
    @Nullable Long pid,
    @Nullable Instant processStart)
    implements HelmProcessBuilder.With {}
