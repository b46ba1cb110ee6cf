from django.urls import path

from memwarden.console.shell.site import site

urlpatterns = [path("", site.urls)]
