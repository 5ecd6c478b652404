/** Real servers in temporary folders, for tests. */
@NullMarked
package dev.slipway.testkit.throwaway;

import org.jspecify.annotations.NullMarked;
