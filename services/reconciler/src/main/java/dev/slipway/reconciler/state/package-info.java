/** What an Application remembers between its runs. */
@NullMarked
package dev.slipway.reconciler.state;

import org.jspecify.annotations.NullMarked;
