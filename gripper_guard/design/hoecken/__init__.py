"""Sizing a Hoecken straight-line finger whose phalanges can wrap an object."""
