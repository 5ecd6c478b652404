/** What an apply, a delete or an action does to the store, whichever door it came through. */
@NullMarked
package dev.slipway.gateway.admission;

import org.jspecify.annotations.NullMarked;
