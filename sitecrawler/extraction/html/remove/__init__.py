"""What is not content on any page: menus, consent dialogs, footers, controls."""
