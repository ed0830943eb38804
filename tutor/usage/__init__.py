"""The pages and endpoints on which an organization sees its usage and pays."""
