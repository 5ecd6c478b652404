/** Child processes that a later process can find, adopt and stop. */
@NullMarked
package dev.slipway.servers.process;

import org.jspecify.annotations.NullMarked;
