/** Real servers in temporary folders, for tests. */
@NullMarked
package dev.slipway.servers.throwaway;

import org.jspecify.annotations.NullMarked;
