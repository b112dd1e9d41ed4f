"""The direct API for asyncio."""
