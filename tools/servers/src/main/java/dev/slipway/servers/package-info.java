/** What every local server needs: private files, free ports and readiness probes. */
@NullMarked
package dev.slipway.servers;

import org.jspecify.annotations.NullMarked;
